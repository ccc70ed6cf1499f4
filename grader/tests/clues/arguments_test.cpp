#include "clues/arguments.hpp"

#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// The launch is on line 7.
std::string row_sums_with(const std::string& parameters, const std::string& arguments, const std::string& setup = "") {
    return "__global__ void total(" + parameters +
           ") {\n"
           "    const int r = blockIdx.x * blockDim.x + threadIdx.x;\n"
           "    if (r >= h) return;\n"
           "    for (int i = 0; i < w; ++i) out[r] = in[r * w + i];\n}\n"
           "void solve(const float* grid, float* sums, int rows, int cols) {" +
           setup + "\n    total<<<2, 8>>>(" + arguments + ");\n}\n";
}

constexpr const char* own_names = "const float* in, float* out, int h, int w";

}  // namespace

TEST_CASE("an input and an output in each other's places are named at the launch") {
    const std::string copies =
        "float *up, *down; cudaMemcpy(up, grid, 4 * rows * cols, cudaMemcpyDefault);"
        "cudaMemcpy(sums, down, 4 * rows, cudaMemcpyDefault);";
    const auto clue_with = [&](const std::string& arrays) {
        return first_clue(row_sums_with(own_names, arrays + ", rows, cols", copies), {{Cause::wrong_values}});
    };
    CHECK(clue_with("down, up") == "arrays_in_other_order:7");
    CHECK(clue_with("sums, (float*)grid") == "arrays_in_other_order:7");
    CHECK(clue_with("up, down").empty());
    CHECK(clue_with("grid, sums").empty());
}

TEST_CASE("two inputs are told apart by the shapes that the kernel walks") {
    const auto has_clue_with = [](const std::string& arguments, ArgumentKind second) {
        Assignment assignment = row_sums();
        assignment.arguments[1].kind = second;
        const std::string source = replace_all(row_sums_with(own_names, arguments), "out[r] =", "tile[r] = out[r] *");
        std::vector<Finding> findings{{Cause::wrong_values}};
        findings[0].cases = {"small"};
        add_clues(findings, {.submission = Submission::from_text("kernel.cu", source),
                             .entry = "solve",
                             .assignment = &assignment,
                             .cases = {{.name = "small", .sizes = "rows=5 cols=3"}}});
        return findings[0].clue && findings[0].clue->sign == Sign::arrays_in_other_order;
    };
    CHECK(has_clue_with("sums, grid, rows, cols", ArgumentKind::input));
    CHECK_FALSE(has_clue_with("grid, sums, rows, cols", ArgumentKind::input));
    CHECK_FALSE(has_clue_with("grid, sums, cols, rows", ArgumentKind::input));
    CHECK_FALSE(has_clue_with("sums, grid, rows, cols", ArgumentKind::output));
}

TEST_CASE("two matrices in each other's places are told from a wrong row length") {
    Assignment assignment = row_sums();
    assignment.arguments[1] = {.name = "sums", .shape = {"cols", "rows"}};
    const auto first_with = [&](const std::string& loads, const std::string& arrays) {
        const std::string source =
            "__global__ void total(const float* p, const float* q, int h, int w) {\n"
            "    const int t = threadIdx.x, r = blockIdx.x * 8 + t;\n"
            "    for (int s = 0; s < (w + 7) / 8; ++s) {\n" +
            loads + "\n}}\nvoid solve(const float* grid, const float* sums, int rows, int cols) { total<<<2, 8>>>(" +
            arrays + ", rows, cols); }\n";
        std::vector<Finding> findings{overrun(grid, 18, 3)};
        findings[0].cases = {"small"};
        add_clues(findings, {.submission = Submission::from_text("kernel.cu", source),
                             .entry = "solve",
                             .assignment = &assignment,
                             .cases = {{.name = "small", .sizes = "rows=5 cols=3"}}});
        return words_for(findings.at(0));
    };
    const std::string tiles =
        "float u = r < h && s * 8 + t < w ? p[r * w + s * 8 + t] : 0, v = 0;"
        "if (s * 8 + t < w && r < h) v = q[(s * 8 + t) * h + r];";
    CHECK_CONTAINS(first_with(tiles, "sums, grid").message, "it passes sums, grid where total takes p, q");
    CHECK_FALSE(contains(first_with(tiles, "grid, sums").message, "wrong order"));

    INFO("with no guards to tell by, the advice has both causes");
    CHECK_CONTAINS(first_with("float v = q[t * h + r];", "sums, grid").advice, "check the order of the launch's");
}

TEST_CASE("swapped sizes point at the launch, or at a kernel that has their names") {
    const auto pointed = [](const std::string& parameters) {
        Finding finding{Cause::wrong_values, {}, WrongOutput{}};
        const std::string source = row_sums_with(parameters, "grid, sums, rows, cols");
        point_at_swapped_sizes(finding, "cols", "rows", Submission::from_text("kernel.cu", source), row_sums());
        return finding;
    };
    const Finding at_launch = pointed("const float* in, float* out, int w, int h");
    CHECK(at_launch.where.line == 7);
    CHECK_CONTAINS(words_for(at_launch).message, "the launch passes rows, cols where total takes w, h");
    const Finding at_kernel = pointed("const float* in, float* out, int Rows, int Cols");
    CHECK(at_kernel.where.line == 1);
    CHECK_FALSE(at_kernel.clue.has_value());
}

TEST_CASE("a real number that a kernel takes as a whole one is named") {
    const auto clue_with = [](const std::string& type) {
        const std::string source =
            row_sums_with("const float* in, float* out, int h, " + type + " w", "grid, sums, rows, cols");
        return first_clue(replace_all(source, "int cols", "float cols"), {{Cause::wrong_values}});
    };
    CHECK(clue_with("int") == "real_passed_as_whole:7");
    CHECK(clue_with("double").empty());
}

TEST_CASE("one telling name is enough to show two inputs in each other's places") {
    Assignment assignment = row_sums();
    assignment.arguments[1].kind = ArgumentKind::input;
    const auto has_clue_with = [&](const std::string& parameters) {
        const std::string source =
            "__global__ void total(" + parameters +
            ") {}\n"
            "void solve(const float* grid, const float* sums, int rows, int cols) { total<<<2, 8>>>(grid, sums); }";
        std::vector<Finding> findings{{Cause::wrong_values}};
        add_clues(
            findings,
            {.submission = Submission::from_text("kernel.cu", source), .entry = "solve", .assignment = &assignment});
        return findings[0].clue.has_value();
    };
    CHECK(has_clue_with("const float* sum_of, const float* p"));
    CHECK_FALSE(has_clue_with("const float* sum_of, const float* sum_in"));
    CHECK_FALSE(has_clue_with("const float* s, const float* p"));
}
