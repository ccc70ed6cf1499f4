#include "fixture.hpp"
#include "spec/assignment.hpp"
#include "spec/measured_spec.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

std::string complaint_about(std::string_view from, std::string_view to) {
    const std::string text = shipped("assignments/matmul/assignment.toml");
    REQUIRE(contains(text, from));
    return input_error_of([&] { parse_assignment("matmul", replace_all(text, from, to), "spec.toml"); });
}

}  // namespace

TEST_SUITE_BEGIN("units");

TEST_CASE("expressions follow the usual precedence, and refuse what has no value") {
    const Sizes sizes{{"m", 7}, {"n", 3}};
    CHECK(evaluate("2 + m * n - 4 / 3", sizes) == 22);
    CHECK(evaluate(" (m + n) % 4 * max(1, min(m, 2)) ", sizes) == 4);
    CHECK(evaluate("10 - 3 - 2", sizes) == 5);
    for (const char* bad :
         {"", "m +", "(m", "m n", "k", "1 / (n - 3)", "4611686018427387904 * 2", "1.5", "99999999999999999999"}) {
        CHECK_THROWS_AS(evaluate(bad, sizes), InputError);
    }
    CHECK_THROWS_AS(evaluate(std::string(100000, '('), sizes), InputError);
}

TEST_CASE("the shipped specs give the contract's signatures") {
    const auto signature = [](const std::string& name) {
        return parse_assignment(name, shipped("assignments/" + name + "/assignment.toml"), "").signature();
    };
    CHECK(signature("add") == "void solve(const float* a, const float* b, float* c, int rows, int cols)");
    CHECK(signature("matmul") == "void solve(const float* a, const float* b, float* c, int m, int n, int k)");
    CHECK(signature("gemv") == "void solve(const float* a, const float* x, float* y, int rows, int cols)");
    CHECK(signature("conv3d") ==
          "void solve(const float* input, const float* mask, float* output, int depth, int height, int width)");
}

TEST_CASE("a mistake in a spec gets its line and a suggestion") {
    CHECK_CONTAINS(complaint_about("title =", "titel ="), "spec.toml:2: unknown key 'titel'; did you mean 'title'?");
    CHECK_CONTAINS(complaint_about(R"(kind = "output")", R"(kind = "ouput")"), "did you mean 'output'?");
    CHECK_CONTAINS(complaint_about(R"(["m", "k"])", R"(["m", "kk"])"), "'kk' is not a size; did you mean 'k'?");
    CHECK_CONTAINS(complaint_about("m = 8, n = 10, k = 4", "m = 8, n = 10"), "lacks the key 'k'");
    CHECK_CONTAINS(complaint_about("m = 8, n = 10", "m = 8000, n = 10"), "from 0 to 4096");
    CHECK_CONTAINS(complaint_about(R"("one")", R"("readable")"), "used twice");
    CHECK_CONTAINS(complaint_about("format = 1", "format = 2"), "newer than this kgrade");
    CHECK_CONTAINS(complaint_about("[work]", "[work"), "spec.toml:");
}

TEST_CASE("a spec saved on Windows reads like a clean one") {
    const std::string text = shipped("assignments/add/assignment.toml");
    const std::string on_windows = "\uFEFF" + replace_all(text, "\n", "\r\n");
    for (const std::string& saved : {on_windows, encode_text(on_windows, Encoding("utf-16le"))}) {
        CHECK(parse_assignment("add", saved, "").title == "Matrix addition");
        CHECK(digest_of_measured_spec(saved) == digest_of_measured_spec(text));
    }
}

TEST_CASE("what a spec allows or requires twice counts once") {
    const std::string spec = replace_all(shipped("assignments/add/assignment.toml"), R"("parallel_threads")",
                                         "'atomics', 'barriers', 'atomics'");
    const Assignment add = parse_assignment("add", "allow = ['cub', 'cub']\n" + spec, "");
    CHECK(add.allowed_libraries == std::vector<std::string>{"cub"});
    CHECK(add.required_techniques == std::vector{Technique::atomics, Technique::barriers});
}

TEST_CASE("shapes are read by name, and mistakes are named") {
    const Assignment matmul = parse_assignment("matmul", shipped("assignments/matmul/assignment.toml"), "");
    CHECK(matmul.describe(matmul.parse_sizes("k=4, m=8,n = 10")) == "m=8 n=10 k=4");
    const auto complaint = [&](const char* shape) {
        return input_error_of([&] { static_cast<void>(matmul.parse_sizes(shape)); });
    };
    CHECK_CONTAINS(complaint("m=8,n=10"), "k is missing. The form for matmul is m=N,n=N,k=N");
    CHECK_CONTAINS(complaint("m=8,n=10,k=0"), "k must be a whole number from 1");
    CHECK_CONTAINS(complaint("m=8,n=10,k=3000000000"), "k must be a whole number from 1");
    CHECK_CONTAINS(complaint("m=8,n=10,k=4,k=5"), "k is given twice");
    CHECK_CONTAINS(complaint("m=8,n=10,j=4"), "there is no size 'j'");
    CHECK_CONTAINS(complaint("8x10x4"), "'8x10x4' is not NAME=NUMBER");
}

TEST_SUITE_END();
