#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("an expression that is not grouped as it seems is named, and its right twin is not") {
    const std::pair<const char*, const char*> bodies[] = {
        {"#define AT(y, x) (y * w + x)\nout[r] = in[AT(r + 1, t)];", "macro_argument_torn:5"},
        {"#define AT(y, x) (y * w + x)\nout[r] = in[AT(r * 2, t + 1)];", ""},
        {"#define UP(a, b) ((a) + (b) - 1) / (b)\nout[r] = w / UP(h, 8);", "macro_without_parentheses:5"},
        {"#define UP(a, b) ((a) + (b) - 1) / (b)\nout[r] = UP(h + 1, 8) * w;", ""},
        {"#define LEAST(a, b) (a) < (b) ? (a) : (b)\nout[r] = 1 + LEAST(h, w);", "macro_without_parentheses:5"},
        {"#define TWICE(a) (2 * (a))\n#define FOUR(a) TWICE(TWICE(a))\nout[r] = FOUR(h + 1) / 3;", ""},
        {"#define PAIRS 4 << 1\nout[r * PAIRS] = 0;", ""},
        {"#define SIDE 2 * 4\n#define UP(a, b) (((a) + (b) - 1) / (b))\nout[r] = UP(h, SIDE);", ""},
        {"#define MOST std::numeric_limits<float>::max()\nout[r] = -MOST;", ""},
        {"#define NEXT static_cast<int>(r) + 1\nout[2 * NEXT] = 0;", "macro_without_parentheses:5"},
        {"int rows_in_block = max(1, 2 / 3 * w);", "fraction_is_zero:4"},
        {"const int many = 9; out[r] = 1 / many;", "fraction_is_zero:4"},
        {"const int many = 9; int rows_in_block = max(1, 8 / many);", ""},
        {"for (int i = 9 - blockDim.x; i < blockDim.x; i++) out[r] += 1;", ""},
        {"for (long i = -1; i < blockDim.x; i++) out[r] += 1;", ""},
        {"unsigned char far = 2; for (int i = -1; i < far; i++) out[r] += 1;", ""},
        {"unsigned y = r; for (unsigned i = y - 2; i < y - 1; i++) out[r] += 1;", ""},
        {"if (r >= h)\n  return;\n  out[r] = 0;", ""},
        {"if (r < h)\n  tile[t] = 0;\n  __syncthreads();", ""},
        {"if (0 <= r < h) out[r] = 0;", "chained_comparison:4"},
        {"if (0 <= r && r < h) out[r] = pick<float>(in) > 0;", ""},
        {"if (t & 1 == 0) out[r] = 0;", "binds_first:4"},
        {"if ((t & 1) == 0) out[r] = 0;", ""},
        {"if (t % 2 * w == 0) out[r] = 0;", "binds_first:4"},
        {"if (t % (2 * w) == 0) out[r] = t % 2 * w;", ""},
        {"int passes = h / 8 + h % 8 != 0;", "binds_first:4"},
        {"int passes = h / 8 + (h % 8) ? 1 : 0;", "binds_first:4"},
        {"int passes = h / 8 + (h % 8 != 0), more = h / 8 + h % 8;", ""},
        {"int at = *out++;", "binds_first:4"},
        {"float v = *in++; out[r] = v + *in;", ""},
        {"unsigned y = r; for (unsigned i = y - 2; i <= y + 2; i++) out[r] += 1;", "start_wraps:4"},
        {"for (int i = -1; i < blockDim.x; i++) out[r] += 1;", "start_wraps:4"},
        {"for (int i = r - 2; i <= r + 2; i++) out[r] += 1;", ""},
        {"unsigned y = r; if (y >= 2) for (unsigned i = y - 2; i <= y; i++) out[r] += 1;", ""},
        {"out[r] =+ in[r];", "reversed_update:4"},
        {"out[r] = +in[r];", ""},
        {"int passes = h + 7 / 8;", "divides_last_term:4"},
        {"int passes = ceil((float)(h / 8));", "ceiling_too_late:4"},
        {"int passes = ceil((float)h / 8) + ceil(h / 8.0) + ceil((h + 7) / 8);", ""},
        {"if (r < h)\n  out[r] = 0;\n  tile[t] = 1;", "missing_braces:6"},
        {"if (r < h)\n  out[r] = 0;\ntile[t] = 1;", ""},
        {"if (r < h)\nout[r] = 0;\ntile[t] = 1;", ""},
    };
    for (const auto& [text, clue] : bodies) {
        const std::string body = text;
        CHECK_MESSAGE(clue_in(body, {Cause::wrong_values}) == clue, body);
        CHECK(studied(kernel_with(body), {}).empty());
    }
    CHECK_CONTAINS(said_in(bodies[0].first, {Cause::wrong_values}), "`r + 1` is torn apart in `(r + 1 * w + t)`");
}

TEST_CASE("a guess from the source folds only the faults that its line feeds") {
    const std::string body = "int at = 0 <= r < h;\nout[at] = 1;\ntile[t] = tile[1];";
    const Finding unrelated = race(tile, thread(0, Action::read), 6, thread(1, Action::write), 6);
    const std::vector<Finding> findings = studied(kernel_with(body), {unrelated, overrun(sums, 5, 5, 5)});
    REQUIRE(findings.size() == 3);
    CHECK(findings[0].cause == Cause::misleading_code);
    CHECK((findings[1].cause == Cause::past_the_end && findings[1].folded));
    CHECK((findings[2].kind == FindingKind::race && !findings[2].folded));

    // With no fault of its own, it does not even come first.
    CHECK(studied(kernel_with(body), {unrelated}).at(0).kind == FindingKind::race);
    CHECK(studied(replace_all(kernel_with(body), "total<<<", "cudaMemset(sums, 0, rows); total<<<"), {unrelated})
              .at(0)
              .kind == FindingKind::race);
}

TEST_CASE("a value that is never used leads only where nothing else is known") {
    const Finding unused{Cause::compiler_warning, {}, Quote{"variable \"start\" was set but never used"}, line(4)};
    const auto first_beside = [&](const Finding& failure) {
        return studied(kernel_with("int start; start = r * w;"), {failure, unused}).at(0).cause;
    };
    CHECK(first_beside({Cause::wrong_values, {}, WrongOutput{}}) == Cause::compiler_warning);
    CHECK(first_beside({Cause::past_the_end}) == Cause::past_the_end);
}

TEST_CASE("a grouping that a macro brings is mended in its #define") {
    const auto advice_to = [](const std::string& body) {
        return words_for(studied(kernel_with(body), {{Cause::wrong_values}}).at(0)).advice;
    };
    CHECK_CONTAINS(advice_to("#define UP(x, y) ((x) / (y) + (x) % (y) != 0)\nout[r] = UP(h, 8);"), "#define on line 4");
    CHECK(advice_to("#define TWICE(x) (2 * (x))\nout[r] = TWICE(h / 8 + h % 8 != 0);") ==
          "Write h / 8 + (h % 8 != 0).");
}

TEST_CASE("a value that a mistake drops folds under that mistake") {
    const auto folds = [](const std::string& name) {
        const Finding unused{
            Cause::compiler_warning, {}, Quote{"variable \"" + name + "\" was set but never used"}, line(4)};
        const Finding idle{Cause::compiler_warning, {}, Quote{"expression has no effect"}, line(5)};
        const std::string body = "int across = 1, spare = 2, cross = 3;\nint both = (across, 3);";
        return studied(kernel_with(body), {{Cause::wrong_values}, unused, idle}).back().folded;
    };
    CHECK(folds("across"));
    CHECK_FALSE(folds("spare"));
    CHECK_FALSE(folds("cross"));
}

TEST_CASE("a kernel with rows of threads is held against a block that has none") {
    const auto clue_with = [](const std::string& figures) {
        return first_clue(replace_all(kernel_with("out[blockIdx.y * blockDim.y + threadIdx.y] = 1;"), "2, 8", figures),
                          {{Cause::wrong_values}});
    };
    CHECK(clue_with("2, 8") == "block_lacks_axis:7");
    CHECK(clue_with("dim3(1, (rows + 7) / 8), 64") == "block_lacks_axis:7");
    CHECK(clue_with("dim3(1, rows), 64").empty());
    CHECK(clue_with("2, dim3(8, 8)").empty());
    CHECK(clue_with("2, block_for(rows)").empty());
}

TEST_CASE("a kernel with rows of blocks is held against a grid that has none") {
    const auto clue_with = [](const std::string& row, const std::string& launch) {
        const std::string source = kernel_with("int y = " + row + "; if (y >= h) return; out[y] = 1;");
        return first_clue(replace_all(source, "total<<<2, 8>>>", launch), {{Cause::unwritten_elements}});
    };
    const std::string row = "blockIdx.y * blockDim.y + threadIdx.y";
    CHECK(clue_with(row, "total<<<rows * cols, dim3(2, 2)>>>") == "grid_lacks_axis:7");
    CHECK(clue_with("blockIdx.y", "dim3 all(rows); total<<<all, 8>>>") == "grid_lacks_axis:7");
    CHECK(clue_with("blockIdx.z", "total<<<dim3(2, 2), 8>>>") == "grid_lacks_axis:7");
    CHECK(clue_with(row, "total<<<dim3(2, 2), dim3(2, 2)>>>").empty());
    CHECK(clue_with(row, "total<<<2, dim3(2, 8)>>>").empty());
    CHECK(clue_with(row, "total<<<grid_for(rows), dim3(2, 2)>>>").empty());
    CHECK(clue_with(row, "for (int s = 0; s < rows; s += 2) total<<<2, dim3(2, 2)>>>").empty());
    CHECK(clue_with("blockIdx.y * gridDim.x + blockIdx.x", "total<<<2, 8>>>").empty());
}

TEST_CASE("macros, helpers and loops that lack any one character are studied without harm") {
    const std::string source =
        "#define AT(y, x) ((y) * w + x)\n"
        "__device__ int up(int a) { return a > 2 ? up(a) : a ^ 1; }\n" +
        kernel_with(
            "const float* p = &in[AT(r, 0)]; for (int s = w; s > 0; s /= 2) if (t % 2 * s == 0) out[r] =+ p[up(s)];");
    const Finding stopped{Cause::endless_loop, {two_blocks, thread(0, Action::read)}, {}, line(6)};
    const Finding met = race(sums, thread(9, Action::write), 6, thread(1, Action::write), 6);
    for (std::size_t place = 0; place < source.size(); ++place) {
        CHECK(studied(std::string(source).erase(place, 1), {overrun(grid, 15, 4, 6), stopped, met}).size() >= 3);
    }
    const std::string growing = "#define MORE(x) MORE(x) + MORE(x) + MORE(x)\n";
    CHECK(clue_in(growing + replace_all(std::string(3000, 'x'), "x", "MORE(t);"), {Cause::wrong_values}).empty());
}
