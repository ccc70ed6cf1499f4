#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("an index is followed through pointers, helpers and macros") {
    const Finding past = overrun(grid, 15, 5);
    for (const char* body : {"const float* row = in + r * w; tile[t] = row[0];",
                             "const float* row = &in[r * w]; for (int c = 0; c < w; c++) tile[t] += row[c];",
                             "int start = r * w; tile[t] = *(in + start + 0);"}) {
        CHECK_CONTAINS(words_for(studied(kernel_with(body), {past}).at(0)).advice, "No test of `r` guards");
    }
    CHECK(said_in("#define AT(y, x) ((y) * (w) + (x))\nif (r <= h) tile[t] = in[AT(r, 0)];", overrun(grid, 15, 5, 5))
              .starts_with("the test `r <= h` is off by one"));

    const std::string helper =
        "__device__ float at(const float* of, int y, int x, int tall, int wide) {\n"
        "if (y > tall || x >= wide) return 0;\nreturn of[y * wide + x]; }\n";
    const std::string source = helper + kernel_with("tile[t] = at(in, r, 1, h, w) + at(in, r + 2, 0, h, w);");
    CHECK(first_clue(source, {overrun(grid, 15, 3, 3)}) == "test_off_by_one:2");
    CHECK(first_clue(source, {overrun(sums, 15, 3, 3)}).empty());
}

TEST_CASE("a pointer that the host moves from buffer to buffer may be any of them") {
    const std::string source = replace_all(kernel_with("out[r] = 0;"), "total<<<2, 8>>>(grid, sums",
                                           "float* to = sums; total<<<2, 8>>>(grid, to");
    CHECK(first_clue(source, {overrun(sums, 5, 5)}) == "untested_index:4");
}

TEST_CASE("a loop is played to the pass that goes outside") {
    const auto tree = [](const std::string& start, const std::string& test) {
        return "for (int s = " + start + "; s > 0; s >>= 1) if (" + test + ") tile[t] += tile[t + s];";
    };
    CHECK(clue_in(tree("blockDim.x", "t < s"), overrun(tile, 11, 3)) == "loop_starts_too_far:4");
    CHECK(clue_in(tree("4", "t <= s"), overrun(tile, 8, 4)) == "test_off_by_one:4");
    CHECK_CONTAINS(said_in(tree("4", "s < 9"), overrun(tile, 9, 5)), "`t + s` comes to 9 (t = 5, s = 4)");
    const auto doubling = [](const std::string& loop, const std::string& step) {
        return "for (int s = 1; " + loop + "; s *= 2) if (t % " + step + " == 0) tile[t] += tile[t + s];";
    };
    CHECK(clue_in(doubling("s <= 8", "(2 * s)"), overrun(tile, 8, 0)) == "test_off_by_one:4");
    CHECK(clue_in(doubling("s < 8", "s"), overrun(tile, 8, 7)) == "index_beyond_tests:4");
    const Finding of_six{.cause = Cause::past_the_end,
                         .subject = {KernelLaunch{"total", {1}, {6}},
                                     thread(4, Action::read),
                                     {},
                                     Storage{StorageKind::shared, "tile", {6}},
                                     6},
                         .where = line(4)};
    CHECK(clue_in(doubling("s < 6", "(2 * s)"), of_six) == "tree_of_uneven_size:4");
    CHECK(clue_in("for (int p = 0; p < (w + 7) / 8; p++) tile[t] = in[4 * w + p * 8 + t];", overrun(grid, 15, 3)) ==
          "untested_index:4");
    CHECK(clue_in("for (int d = -1; d <= 1; d++) out[r] += tile[t + d];", overrun(tile, 8, 7)) ==
          "index_beyond_tests:4");
    const Finding clamped = studied(kernel_with("int last = min(r + 1, h);\nfor (int y = r; y <= last; y++) for (int x "
                                                "= 0; x < w; x++) tile[t] += in[y * w + x];"),
                                    {overrun(grid, 15, 4, 5)})
                                .at(0);
    CHECK_CONTAINS(words_for(clamped).advice, "Its bound comes from `last = min(r + 1, h)`");
}

TEST_CASE("a test that is near the right one is named") {
    CHECK(clue_in("if (out[r] > 0 && r < h) tile[t] = 1;", overrun(sums, 5, 5)) == "test_comes_late:4");
    CHECK(clue_in("if (r < h && out[r + 1] > 0) tile[t] = 1;", overrun(sums, 5, 4)) == "test_of_other_index:4");
    CHECK(clue_in("if (r < h * w) tile[t] = in[r + 1];", overrun(grid, 15, 14)) == "test_of_other_index:4");
    CHECK(clue_in("if (r < 15) tile[t] = in[r * t + 6];", overrun(grid, 15, 3)) == "index_beyond_tests:4");
    CHECK(clue_in("if (t < h) out[r] = 0;", overrun(sums, 8, 8)) == "test_of_other_index:4");
    CHECK(clue_in("if (r >= 2) out[r] = tile[t - 2];", overrun(tile, -2, 8)) == "test_of_other_index:4");
    CHECK(clue_in("int i = 2 * r + odd(); if (i < h && out[i] > out[i + 1]) tile[t] = 1;", overrun(sums, 5, 2)) ==
          "test_of_other_index:4");
    CHECK(clue_in("int c = t / 2; if (r < w && c < h) tile[t] = in[c * w + r];", overrun(grid, 15, 3)).empty());
    CHECK(clue_in("if (r < h * w) { int y = r / 2; tile[t] = in[y * w + r % w]; }", overrun(grid, 16, 10)) ==
          "wrong_divisor:4");
    CHECK(clue_in("if (r <= h * w) { int y = r / w; tile[t] = in[y * w + r % w]; }", overrun(grid, 15, 15)) ==
          "test_off_by_one:4");
    CHECK(clue_in("out[r * sizeof(float)] = 0;", overrun(sums, 8, 2)) == "bytes_in_index:4");
    CHECK(first_clue(replace_all(kernel_with("if (r < h) out[r] = 0;"), "sums, rows,", "sums, rows * sizeof(float),"),
                     {overrun(sums, 5, 5)}) == "bytes_as_bound:7");
}

TEST_CASE("a bound that suits another axis, or another array, is called so") {
    const Storage wide{StorageKind::argument, "grid", {3, 5}};
    CHECK(clue_in("if (r < h) for (int c = 0; c < w; c++) tile[t] = in[r * h + c];", overrun(wide, 15, 3)) ==
          "axes_crossed:4");
    CHECK_CONTAINS(said_in("for (int c = 0; c < h; c++) tile[t] = in[r * w + c];", overrun(grid, 15, 4)),
                   "lets `c` reach 4, but that axis of grid has only `w` = 3");
    const Storage image{StorageKind::argument, "grid", {5, 3, 4}};
    CHECK(clue_in("tile[t] = in[r * h + t];", overrun(image, 64, 12)) != "wrong_row_length:4");
    const Storage few{StorageKind::argument, "grid", {3}};
    CHECK(clue_in("if (r < h) out[r] = in[r];", overrun(few, 3, 3)) == "index_of_other_array:4");
    CHECK(clue_in("if (r < h) tile[r] = in[r];", overrun(few, 3, 3)) == "test_of_other_parameter:4");
}

TEST_CASE("a thread's index in a buffer of blocks is called so") {
    const Storage parts{StorageKind::allocation, "sums", {2}, line(7)};
    CHECK(clue_in("if (t == 0) out[r] = 1;", overrun(parts, 8, 8)) == "thread_index_for_blocks:3");
    CHECK(clue_in("out[r] = 1;", overrun(parts, 8, 8)) == "untested_index:4");
}

TEST_CASE("two stores that meet are traced to the coordinate or the block that overreaches") {
    const auto meeting = [](const Storage& storage, std::int64_t element, std::uint32_t one, std::uint32_t other) {
        Finding finding = race(storage, thread(one, Action::write), 4, thread(other, Action::write), 4);
        finding.subject.element = element;
        return finding;
    };
    const Storage matrix{StorageKind::argument, "sums", {5, 3}};
    CHECK(clue_in("int at = blockIdx.x * w + t; if (at < h * w) out[at] = t;", meeting(matrix, 3, 8, 3)) ==
          "spills_into_next_row:4");
    CHECK(clue_in("out[blockIdx.x * 4 + t] = t;", meeting(sums, 4, 8, 4)) == "blocks_overlap:4");
}

TEST_CASE("a tile of tensor cores is held against the matrix, its array and its first value") {
    CHECK(clue_in("wmma::store_matrix_sync(in, sum, w, layout);", overrun(grid, 15, 1)) == "tile_over_edge:4");
    CHECK(clue_in("wmma::store_matrix_sync(in, sum, h, layout);", overrun(grid, 15, 1)).empty());

    const auto with_stride = [](const std::string& stride) {
        return clue_in("__shared__ half part[16][24];\nload_matrix_sync(a, &part[0][0], " + stride + ");",
                       {Cause::wrong_values});
    };
    CHECK(with_stride("16") == "stride_of_tile:5");
    CHECK(with_stride("w") == "stride_of_tile:5");
    CHECK(with_stride("16 + 8").empty());
    CHECK(clue_in("__shared__ float part[4][256]; store_matrix_sync(part[t], sum, 16, layout);", {Cause::wrong_values})
              .empty());

    const std::string declared = "fragment<accumulator, 16, 16, 16, float> sum;";
    const Finding unset = unset_on(5, UnsetKind::variable);
    CHECK(clue_in(declared + "\nmma_sync(sum, a, b, sum);", unset) == "fragment_never_filled:4");
    CHECK(clue_in("fragment<accumulator, 16, 16, 16, float> copy = sum;\nmma_sync(sum, a, b, sum);", unset).empty());
    CHECK(clue_in(declared + "fill_fragment(sum, 0);\nmma_sync(sum, a, b, sum);", unset).empty());

    const Finding in_part{Cause::emulator_gap, {}, EmulatorGap{Feature::partial_matrix_instruction}, line(7)};
    CHECK(clue_in("", in_part) == "block_of_part_warp:7");
    CHECK(first_clue(replace_all(kernel_with(""), "2, 8", "2, dim3(8, 4)"), {in_part}).empty());
}

TEST_CASE("a header of the course's lends its constants, and is blamed for nothing") {
    Submission submission = Submission::from_text("kernel.cu", kernel_with("if (r < h) out[r + REACH] = 0;"));
    submission.headers["lab.cuh"] = "constexpr int REACH = 2;\nfloat third() { return 1 / 3; }\n";
    submission.supplied = {"lab.cuh"};
    std::vector<Finding> findings{overrun(sums, 5, 3), overrun(sums, 6, 3)};
    add_clues(findings, {.submission = submission});
    REQUIRE(findings.size() == 2);
    CHECK(findings[0].clue.has_value());
    CHECK_FALSE(findings[1].clue.has_value());
}

TEST_CASE("an index that no further test would mend is traced to where it comes from") {
    CHECK(clue_in("int at = atomicAdd(tile, 1); out[at - 1] = 1;", overrun(sums, -1, 0)) == "one_before_atomic:4");
    CHECK(clue_in("int at = atomicSub(tile, 1); out[at - 1] = 1;", overrun(sums, -1, 0)) != "one_before_atomic:4");
    for (const std::string count : {"atomicAdd(tile, -1)", "atomicAdd(tile, 1) + t"})
        CHECK(clue_in("int at = " + count + "; out[at - 1] = 1;", overrun(sums, -1, 0)) != "one_before_atomic:4");

    const auto with_end = [](const std::string& end) {
        return clue_in("int from = 4 * r, half = min(from + 2, h);\nint to = " + end +
                           ";\nfor (int i = half; i < to; ++i) out[i] = 1;",
                       overrun(sums, 5, 1, 6));
    };
    CHECK(with_end("from + 4") == "end_not_clamped:5");
    CHECK(with_end("min(from + 4, h + 1)") != "end_not_clamped:5");

    Assignment assignment = row_sums();
    assignment.arguments[0].shape = {"cols"};
    const auto reads_list = [&](const std::string& body) {
        std::vector<Finding> findings{overrun({StorageKind::argument, "grid", {3}}, 3, 3)};
        findings[0].cases = {"small"};
        add_clues(findings, {.submission = Submission::from_text("kernel.cu", kernel_with(body)),
                             .entry = "solve",
                             .assignment = &assignment,
                             .cases = {{.name = "small", .sizes = "rows=5 cols=3"}}});
        return findings.at(0).clue ? std::optional(findings[0].clue->sign) : std::nullopt;
    };
    CHECK(reads_list("for (int c = 0; c < w; ++c) out[r] += tile[c] * in[r];") == Sign::index_ignores_loop);
    CHECK(reads_list("for (int c = 0; c < h; ++c) out[r] += tile[c] * in[r];") == Sign::untested_index);
    CHECK(reads_list("int at = r; for (int c = 0; c < w; ++c) { out[r] += tile[c] * in[at]; at = at + 1; }") !=
          Sign::index_ignores_loop);
}

TEST_CASE("an index is traced to a factor for channels, or to the grid's size") {
    CHECK(clue_in("if (r < h) tile[t] = in[3 * (r * w + 1) + 1];", overrun(grid, 22, 2)) == "index_scaled:4");
    CHECK(clue_in("if (r < h * w) tile[t] = in[3 * (r + 1)];", overrun(grid, 15, 4)) != "index_scaled:4");
    const Storage one_row{StorageKind::argument, "grid", {1, 3}};
    CHECK(clue_in("int y = blockIdx.x; tile[t] = in[y * w + 1];", overrun(one_row, 4, 8)) == "grid_longer_than_axis:4");
}

TEST_CASE("a store past the end is one too high only if the first element alone is left") {
    const auto clue_beside = [](std::int64_t first, std::uint64_t unwritten) {
        Finding past = overrun(sums, 5, 4);
        past.subject.actor = thread(4, Action::write);
        const Finding left{Cause::unwritten_elements, {.storage = sums, .element = first}, WrongOutput{unwritten}};
        return first_clue(kernel_with("int at = tile[t]; out[at] = 1;"), {past, left});
    };
    CHECK(clue_beside(0, 1) == "stores_one_too_high:4");
    CHECK(clue_beside(0, 2) == "index_from_data:4");
    CHECK(clue_beside(1, 1) == "index_from_data:4");
}

TEST_CASE("a bound that is too large is traced to the launch, or held against the allocation") {
    const std::string source = kernel_with("if (r < h) out[r] = 0;");
    const auto said_with = [&](const std::string& launch, const Storage& storage) {
        const std::string text = replace_all(source, "total<<<2, 8>>>(grid, sums, rows, cols)", launch);
        return words_for(studied(text, {overrun(storage, storage.shape[0], storage.shape[0])}).at(0)).message;
    };
    CHECK_CONTAINS(said_with("int all = rows + cols; total<<<2, 8>>>(grid, sums, all, cols)", sums),
                   "the launch on line 7 passes `all = rows + cols` as the bound");
    const Storage own{StorageKind::allocation, "own", {3}, line(7)};
    CHECK_CONTAINS(
        said_with("float* own; cudaMalloc(&own, cols * sizeof(float)); total<<<2, 8>>>(grid, own, rows, cols)", own),
        "line 7 allocates `cols * sizeof(float)` bytes, which hold 3 elements");
    CHECK_CONTAINS(
        said_with("float* own; int h = 3; cudaMalloc(&own, 4 * h); total<<<2, 8>>>(grid, own, rows, cols)", own),
        "passes `rows` as the bound");
}

TEST_CASE("blocks that overlap and overrun their shared array are called too large") {
    Finding meeting = race(sums, thread(8, Action::write), 5, thread(4, Action::write), 5);
    meeting.subject.element = 4;
    const Finding past = overrun({StorageKind::shared, "half", {4}}, 4, 4);
    const std::string body = "__shared__ float half[4]; half[t] = 1;\nout[blockIdx.x * 4 + t] = t;";
    CHECK(first_clue(kernel_with(body), {meeting, past}) == "block_larger_than_array:4");
}
