#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

const std::vector<std::string> one_shape{"--shape", "rows=5,cols=7"};

}  // namespace

TEST_SUITE_BEGIN("building");

TEST_CASE("a compile error is one finding at the student's own file and line") {
    const TemporaryFolder folder;
    write_file(folder.path() / "lab 2 (final).cu", add_solution("launch(a, b, total);"));
    const Ran ran = run_kgrade({"check", "lab 2 (final).cu", "-a", "add", "--device", "cpu"}, folder.path());
    CHECK(ran.status == 1);
    CHECK_CONTAINS(ran.out,
                   "lab 2 (final).cu:3: error: total is not declared at this point [compile_error]\n"
                   "      3 | launch(a, b, total);\n");
    CHECK_CONTAINS(ran.out, "0 of 70; 30 more need a GPU");
    CHECK_FALSE(contains(ran.out, "ragged"));
}

TEST_CASE("a build that an inherited limit stops is not graded, and the limit is named") {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.cu", add_solution("launch(a, b, c);"));
    const auto check_after = [&](const std::string& setting) {
        const std::string line = setting + "; exec \"$0\" check kernel.cu -a add --device cpu --shape rows=5,cols=7";
        return run_program({"sh", "-c", line, helper_folder() / "kgrade"}, folder.path());
    };
    // A limit that stops nothing costs nothing. This run also fills the cache.
    CHECK(check_after("ulimit -t 50").status == 0);
    const Ran stopped = check_after("ulimit -f 400");
    CHECK(stopped.status == 3);
    CHECK_CONTAINS(stopped.out + stopped.err, "ulimit -f");
    CHECK_CONTAINS(check_after("ulimit -n 12").err, "raise ulimit -n");
}

TEST_CASE("a line that is not UTF-8 is shown in the encoding that is stated") {
    const Result result =
        check_source("add", add_solution("launch(a, b, total);  // caf\xE9"), {"--encoding", "cp1252"});
    CHECK_CONTAINS(finding_of(result, FindingKind::compile_error).source, "// café");
}

TEST_CASE("a wrong or missing signature shows the right one, under either linkage") {
    for (const char* source :
         {"extern \"C\" void solve(const float*, const float*, float*, int) {}", "void solution() {}"}) {
        CHECK_CONTAINS(words_for(finding_of(check_source("add", source), FindingKind::compile_error)).message,
                       "void solve(const float* a, const float* b, float* c, int rows, int cols)");
    }
}

TEST_CASE("an unclosed brace is not taken for a wrong signature") {
    const Finding finding =
        finding_of(check_source("add", add_solution("if (count > 0) {")), FindingKind::compile_error);
    CHECK(finding.cause == Cause::unfinished_source);
    CHECK_CONTAINS(words_for(finding).message, "a '}' is missing");
}

TEST_CASE("a file as students really save it passes") {
    const std::string text =
        add_solution(
            "launch(a, b,\xA0"
            "c);\ncudaThreadSynchronize();",
            "#include <cublas_v2.h>") +
        "int main() { cublasHandle_t h; cublasCreate(&h); float* p; cudaMallocManaged(&p, 4); cudaDeviceReset(); }\n"
        "#define a 1\n#define c 2\n#define arguments 3 // \\";
    std::string wide = "\xFF\xFE";
    for (const char letter : replace_all(text, "\n", "\r\n")) wide += std::string{letter, '\0'};
    const Result result = check_source("add", wide, one_shape);
    CHECK_VERDICT(result, pass);
}

TEST_CASE("an included file is built with the main one, in any encoding, and nothing of an earlier submission is") {
    // A character whose second byte is a backslash's, in a string and at the end of a comment, and one as a name.
    const std::string in_gbk = "const char* \xD6\xD0 = \"\xD5\x5C\";\xA1\xA1(void)\xD6\xD0; // \xD5\x5C\n";
    const TemporaryFolder folder;
    for (const std::string name : {"right", "wrong"}) {
        write_file(folder.path() / name / "main.cu",
                   add_solution(in_gbk + "launch(a, SECOND, c);", "#include \"kernel.cu\""));
        write_file(folder.path() / name / "kernel.cu", "#include \"parts/choice.cu\"");
        write_file(folder.path() / name / "parts/choice.cu", name == "right" ? "#define SECOND b" : "#define SECOND a");
    }
    const Ran ran = run_kgrade({"check", "right/main.cu", "wrong/main.cu", "-a", "add", "--json", "--device", "cpu",
                                "--shape", "rows=5,cols=7"},
                               folder.path());
    const std::vector<std::string_view> lines = split(trim(ran.out), '\n');
    REQUIRE(lines.size() == 2);
    CHECK_VERDICT(result_from_json(lines[0]), pass);
    CHECK_VERDICT(result_from_json(lines[1]), fail);
    CHECK(ran.status == 1);
}

TEST_CASE("a library is forbidden, and a call that the runtime lacks is no way out") {
    const Result library =
        check_source("add", add_solution("cublasHandle_t h; cublasCreate(&h); launch(a, b, c);",
                                         "extern \"C\" { typedef void* cublasHandle_t; int cublasCreate(void**); }"));
    CHECK(finding_of(library, FindingKind::forbidden_call).where.line == 3);
    CHECK(library.score == 0);
    const std::string graph = "cudaGraph_t g; if (rows == 3) { cudaGraphCreate(&g, 0); cudaGraphDestroy(g); }\n";
    const Result right = check_source("add", add_solution(graph + "launch(a, b, c);"), one_shape);
    CHECK_VERDICT(right, not_graded);
    CHECK_CONTAINS(words_for(finding_of(right, FindingKind::unsupported)).message, "uses graphs (cudaGraphCreate)");
    CHECK(right.findings.size() == 1);
    const Result wrong = check_source("add", add_solution(graph + "launch(a, a, c);"));
    CHECK_VERDICT(wrong, fail);
}

TEST_SUITE_END();
