#include "tests/clues/study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Finding error_at(int number, const std::string& words) {
    return {Cause::compiler_error, {}, Quote{words}, line(number)};
}

}  // namespace

TEST_CASE("a compiler's error is put in plain words, at the line that is to be mended") {
    struct Sample {
        const char* source;
        int line;
        const char* words;
        const char* clue;
    };
    const Sample samples[] = {
        {"void f() {\n  int a = 1\uFF1B\n  a++;\n}", 3, "expected a \";\"", "full_width_mark:2"},
        {"void f() {\n  puts(\u201Cx\u201D);\n}", 2, "extended character", "typeset_mark:2"},
        {"void f() {\n  int a = 1 // \uFF1B\n  a++;\n}", 3, "expected a \";\"", "missing_semicolon:2"},
        {"void f() {\n  if (1)\n    g() h();\n}", 3, "expected a \";\"", ""},
        {"void f() {\n  if (1) {\n    g();\n}\nvoid h() {\n}", 5, "expected a \";\"", "unclosed_brace:2"},
        {"void f() {\n  if (1)\n    g();\n  }\n}", 5, "expected a declaration", "unopened_brace:4"},
        {"void k() {}\nvoid f() {\n  k<<<1, 1>>>();\n}", 3, "a host function call cannot be configured",
         "lacks_global:1"},
        {"_global_ void k() {}", 1, "this declaration has no storage class", "misspelt_name:1"},
        {"global void k() {}", 1, "this declaration has no storage class", "misspelt_name:1"},
        {"void f() { g(threadidx.x); }", 1, "identifier \"threadidx\" is undefined", "misspelt_name:1"},
        {"void atomic_max(int a) {}\nvoid f() { atomic_max(); }", 2, "too few arguments in function call",
         "wrong_argument_count:2"},
        {"void f(int* p) { atomicMultiply(p, 2); }", 1, "identifier \"atomicMultiply\" is undefined",
         "undeclared_name:1"},
        {"void f(int total) { totl = 1; }", 1, "identifier \"totl\" is undefined", "undeclared_name:1"},
        {"void f(int columns) { colums = 1; }", 1, "identifier \"colums\" is undefined", "misspelt_name:1"},
        {"void f() {\n  { int z; }\n  z = 1; }", 3, "identifier \"z\" is undefined", "out_of_scope:2"},
        {"void f() { std::span<int> s; }", 1, "namespace \"std\" has no member \"span\"", "newer_language:1"},
        {"#define N 4;\nvoid f() { int q[N]; }", 2, "expected a \"]\"", "macro_with_punctuation:1"},
        {"void f(int n) { __shared__ int s[n]; }", 1, "expression must have a constant value",
         "shared_of_variable_size:1"},
        {"void f() { int* p, q;\n g(q); }", 2, "argument of type \"int\" is incompatible with", "star_of_first_name:1"},
        {"void f(int* p) { p[0][1] = 2; }", 1, "expression must have pointer-to-object type", "flat_array:1"},
        {"void f(int* p) { atomicAdd(p[0], 1); }", 1, "no instance of \"atomicAdd\"", "atomic_without_address:1"},
        {"void f() { int i = threadIdx.X; }", 1, "class \"uint3\" has no member \"X\"", "coordinate_without_axis:1"},
        {"void f() { __shared__ float[8] tile; }", 1, "expected an identifier", ""},
    };
    for (const Sample& sample : samples) {
        CHECK_MESSAGE(first_clue(sample.source, {error_at(sample.line, sample.words)}) == sample.clue, sample.source);
    }
}

TEST_CASE("a refused call, operand or name gets a sentence from the declarations") {
    struct Sample {
        const char* body;
        const char* words;
        const char* sentence;
    };
    const Sample samples[] = {
        {"k<<<1, 1>>>(a, c);", "too few arguments in function call", "k is given 2 arguments, but takes 3"},
        {"cudaMemcpy(c, a, 4);", "too few arguments in function call", "cudaMemcpy is given 3 arguments, but takes 4"},
        {"k(a, c, n)<<<1, 1>>>;", "function call must be configured", "does not have the form k<<<grid, block>>>"},
        {"k<<<1, 1>>>(a, a, n);",
         R"(argument of type "const float *" is incompatible with parameter of type "float *")",
         "argument 2 of k has the type `const float *`, where it takes `float *`, so read-only"},
        {"k<<<1, 1>>>(&a, c, n);",
         R"(argument of type "const float **" is incompatible with parameter of type "const float *")",
         "a pointer to a pointer"},
        {"c = x;", R"(a value of type "float" cannot be assigned to an entity of type "float *")", "a single value in"},
        {"cudaMalloc(c, 4);", R"(no instance of overloaded function "cudaMalloc")", "is given c and not &c"},
        {"c[0] = a + c;", "expression must have integral or unscoped enum type", "a is a whole array"},
        {"c[x] = 1;", "expression must have integral or unscoped enum type", "x holds floating point"},
        {"int t[2][2]; t[n] = 1;", "expression must be a modifiable lvalue", "t takes 2 subscripts, but is given 1"},
        {"blockDim.x = 8;", "expression must be a modifiable lvalue", "blockDim.x is set by the launch"},
        {"int b(4, 4);", "too many initializer values", "b is a single int"},
        {"x = n[0];", "expression must have pointer-to-object type", "n is a single value"},
        {"dim3 b; n = n / b;", R"(no operator "/" matches these operands)", "b is not followed by .x"},
        {"__shared__ int t[n];", "a variable length array cannot have static storage", "the size of __shared__ t"},
        {"if (n < (2) { n = 1; }", R"x(expected a ")")x", "a '(' on this line has no ')'"},
        {"for (int i = 0, i < n, i++) {}", R"("i" has already been declared)", "separated by ';'"},
        {"wmma::fill_fragment(x, 0);", R"(name followed by "::" must be)", "wmma is in the namespace nvcuda"},
        {"x = FLT_MAX;", R"(identifier "FLT_MAX" is undefined)", "FLT_MAX comes from <cfloat>"},
        {"half = 1; int half;", R"(identifier "half" is undefined)", "half is used before it is declared"},
        {"if (n < half) x = 1;", R"(identifier "half" is undefined)", "half is not declared"},
        {"n = half * x;", R"(identifier "half" is undefined)", "half is not declared"},
        {"const half* p = 0;", R"(identifier "half" is undefined)", "half comes from <cuda_fp16.h>"},
        {"x = (half)n;", R"(identifier "half" is undefined)", "half comes from <cuda_fp16.h>"},
        {"return *a % x;", "expression must have integral or unscoped enum type", "x holds floating point"},
        {"float** p; c = p;", R"(a value of type "float **" cannot be assigned to an entity of type "float *")",
         "a pointer to a pointer"},
        {"if n < 2 { x = 1; }", R"(expected a "(")", "what follows `if` must be in parentheses"},
        {"atomicAdd(&c, x);", R"(no instance of overloaded function "atomicAdd")", "c is a pointer already"},
        {"float t[2]; t = a;", "expression must be a modifiable lvalue", "= cannot copy to one"},
        {"__shared__ t[4];", R"(identifier "t" is undefined)", "t is declared with no type"},
        {"extern __shared__ float t[][];", "an array may not have elements of this type", "t is declared with empty"},
        {"mma_sync(x, a, c);", R"(no instance of overloaded function "nvcuda::wmma::mma_sync")", "but takes 4"},
        {"fragment<matrix_a, 9, 9, 9, float> f;", "incomplete type is not allowed", "there is no fragment"},
        {"f(x);",
         R"x(calling a __host__ function("std::enable_if< ::std::is_x<T> > ::type  ::std::swap<int> (T &)") from a __global__ function)x",
         "device code calls std::swap, which"},
        {"__shared__ float t[99999];", "Entry function '_Z1kv' uses too much shared data (0x10000 bytes, 0xc000 max)",
         "take 65536 bytes, and at most 49152"},
    };
    for (const Sample& sample : samples) {
        const std::string source =
            "#include <mma.h>\n__global__ void k(const float* in, float* out, int count) {}\n"
            "void solve(const float* a, float* c, int n, float x) {\n" +
            std::string(sample.body) + "\n}";
        CHECK_CONTAINS(words_for(studied(source, {error_at(4, sample.words)}).at(0)).message, sample.sentence);
    }
}

TEST_CASE("an error is told once, however many lines have it") {
    const auto undefined = [](int on, const std::string& name) {
        return error_at(on, "identifier \"" + name + "\" is undefined");
    };
    const std::vector<Finding> findings =
        studied("void f() {\n  p = 1;\n  q = 1;\n  p++;\n}", {undefined(2, "p"), undefined(3, "q"), undefined(4, "p")});
    CHECK(findings.at(1).where == line(4));
    CHECK(findings.at(1).folded);
    CHECK_FALSE(findings.at(2).folded);
}

TEST_CASE("the errors that follow from a slip of syntax fold under it, and the compiler's words stay") {
    const std::vector<Finding> findings =
        studied("void f() {\n  g(1\uFF09;\n  h();\n}", {error_at(2, "expected a \")\""), error_at(3, "expected more")});
    CHECK(words_for(findings.at(0)).message == "this line has a full-width '\uFF09' where ')' belongs");
    CHECK(words_for(findings.at(0)).detail == "nvcc: expected a \")\"");
    CHECK(findings.at(1).folded);
}

TEST_CASE("a missing __global__ folds its own errors, and leaves another's to be told") {
    const std::vector<Finding> findings = studied(
        "void k() {\n  __syncthreads();\n}\nvoid f() {\n  k<<<1, 1>>>();\n  total = 1;\n  k<<<2, 1>>>();\n}",
        {error_at(5, "a host function call cannot be configured"), error_at(6, "identifier \"total\" is undefined"),
         error_at(7, "a host function call cannot be configured")});
    CHECK((findings.at(1).where == line(7) && findings.at(1).folded));
    CHECK_FALSE(findings.at(2).folded);
    CHECK(words_for(findings.at(2)).message == "total is not declared at this point");
}

TEST_CASE("a wrong signature is held against the right one") {
    const auto said_of = [](const std::string& parameters) {
        const Finding wrong{
            Cause::solve_signature, {}, Quote{"void solve(const float* a, unsigned int* c, int n)"}, line(1)};
        return words_for(studied("void solve(" + parameters + ") {}", {wrong}).at(0)).message;
    };
    CHECK_CONTAINS(said_of("float* a, unsigned* c, int n"), "`float* a` stands where `const float* a` belongs");
    CHECK_CONTAINS(said_of("const float* a, int n"), "this has 2 parameters, where the assignment gives 3");
    CHECK(said_of("const float a[], unsigned* c, const long n").starts_with("solve has the wrong signature"));
    const Finding of_kernel{Cause::kernel_signature, {}, Quote{"__global__ void blur(const float* in)"}, line(1)};
    CHECK(first_clue("__global__ void blur(float* in) { g(); }", {of_kernel}) == "wrong_parameter:1");
}

TEST_CASE("a warning gets a sentence from its line") {
    const auto clue_to = [](const std::string& body, const char* words) {
        return first_clue("void solve(int n) { " + body + " }",
                          {{Cause::wrong_values}, {Cause::compiler_warning, {}, Quote{words}, line(1)}});
    };
    CHECK(clue_to("if (n < 2, n > 0) f();", "expression has no effect") == "comma_in_test:1");
    CHECK(clue_to("for (int s = 1; s < n; s * 2) f();", "expression has no effect") == "step_without_store:1");
    CHECK(clue_to("f(p[n, 2]);", "expression has no effect") == "comma_in_index:1");
    CHECK(clue_to("float* p; f(p);", "variable \"p\" is used before its value is set") == "used_before_allocated:1");
    CHECK(clue_to("float p; f(p);", "variable \"p\" is used before its value is set") == "used_before_set:1");
}

TEST_CASE("a header of NVIDIA's samples is called one") {
    const auto clue_to = [](const char* words) {
        return first_clue("", {{Cause::missing_header, {}, Quote{words}, line(1)}});
    };
    CHECK(clue_to("helper_cuda.h: No such file or directory") == "samples_header:1");
    CHECK(clue_to("helper_mine.h: No such file or directory").empty());
}

TEST_CASE("a warning goes before a failure only if it tells of wrong behaviour, in code that runs") {
    const std::string source = "void solve() {\n  dim3 block = (8, 8);\n}\nvoid unused() {\n  1 == 2;\n}";
    const auto first_cause = [&](int number, const char* words) {
        return studied(source, {{Cause::wrong_values}, {Cause::compiler_warning, {}, Quote{words}, line(number)}})
            .at(0)
            .cause;
    };
    CHECK(first_cause(2, "expression has no effect") == Cause::compiler_warning);
    CHECK(first_cause(5, "expression has no effect") == Cause::wrong_values);
    CHECK(first_cause(2, "variable \"block\" was declared but never referenced") == Cause::wrong_values);
}

TEST_CASE("a needless test of an unsigned number is blamed only for what wrapping can cause") {
    const auto first_cause = [](Cause failure) {
        const Finding warning{Cause::compiler_warning, {}, Quote{"pointless comparison of unsigned integer"}, line(1)};
        return studied("void solve() { if (x >= 0u) g(); }", {{failure}, warning}).at(0).cause;
    };
    CHECK(first_cause(Cause::far_past_the_end) == Cause::compiler_warning);
    CHECK(first_cause(Cause::race_within_block) == Cause::race_within_block);
}

TEST_CASE("every sign has words, and is stored with its finding") {
    for (std::size_t number = 0; number < stored_names(Sign{}).size(); ++number) {
        Result result;
        result.findings = {{.cause = Cause::misleading_code, .is_root = true}};
        result.findings[0].clue = Clue{static_cast<Sign>(number), line(2), "p", "q", "r", 3, 4};
        const FindingWords words = words_for(result.findings[0]);
        CHECK_MESSAGE(!(words.message + words.advice).empty(), name_of(static_cast<Sign>(number)));
        const Finding stored = result_from_json(to_json_line(result)).findings.at(0);
        CHECK(words_for(stored).message + words_for(stored).advice == words.message + words.advice);
        CHECK(stored.is_root);
    }
}
