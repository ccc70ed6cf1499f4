#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("a guard is called missing only where no test has to do with the index") {
    CHECK(clue_in("out[r] = 0;", overrun(sums, 5, 5)) == "untested_index:4");
    CHECK(clue_in("if (r < h) out[r + 1] = 0;", overrun(sums, 5, 4)) == "test_of_other_index:4");
    CHECK(clue_in("if (r < h) out[r - 1] = 0;", overrun(sums, -1, 0)) == "negative_index:4");
    CHECK(clue_in("float v = in[r * w + 1];\nif (r < h) out[r] = v;", overrun(grid, 16, 5)) == "test_elsewhere:5");
}

TEST_CASE("a test that lets too much through is named, in any of its spellings") {
    for (const char* body : {"if (r <= h) out[r] = 0;", "if (r > h) return; out[r] = 0;", "if (!(h < r)) out[r] = 0;",
                             "bool ok = r <= h; float v = ok ? out[r] : 0;"}) {
        CHECK_MESSAGE(clue_in(body, overrun(sums, 5, 5)) == "test_off_by_one:4", body);
    }
    CHECK(clue_in("if (r < h) for (int c = 0; c <= w; c++) tile[t] = in[r * w + c];", overrun(grid, 15, 4)) ==
          "test_off_by_one:4");
    CHECK(clue_in("if (r < h || t < w) out[r] = 0;", overrun(sums, 8, 8)) == "tests_joined_wrongly:4");
    CHECK(clue_in("if (r >= h && t >= w) return; out[r] = 0;", overrun(sums, 8, 8)) == "tests_joined_wrongly:4");

    const Finding loose = studied(kernel_with("if (r < h * w)\nout[r] = 0;"), {overrun(sums, 5, 5, 5)}).at(0);
    CHECK(words_for(loose).message ==
          "the test `r < h * w` lets `r` reach 14, where the last index is 4: thread 5 of block 0 reads sums[5], but "
          "sums has 5 elements");
    CHECK(loose.related_source == "if (r < h * w)");
}

TEST_CASE("of a window's coordinates, the one that lacks a test on that side is named") {
    const auto window = [](const std::string& test) {
        return "for (int p = -1; p < 2; p++) for (int q = -1; q < 2; q++) { int y = r + p, x = t + q; if (" + test +
               ") out[0] += in[y * w + x]; }";
    };
    CHECK(studied(kernel_with(window("y >= 0 && y < h && x < w")), {overrun(grid, -1, 0)}).at(0).clue.value().name ==
          "x");
    CHECK(clue_in(window("y >= 0 && x >= 0 && x < w"), overrun(grid, 15, 4)) == "untested_far_neighbour:4");
    for (const char* test : {"(unsigned)y < h && x < w", "y != -1 && y < h && x < w"})
        CHECK(studied(kernel_with(window(test)), {overrun(grid, -1, 0)}).at(0).clue.value_or(Clue{}).name != "y");
}

TEST_CASE("a char's sign is blamed only if nothing is taken from it") {
    const Finding below = overrun(sums, -65, 0);
    CHECK(clue_in("char c = in[r]; out[c] = 0;", below) == "signed_char_index:4");
    CHECK(clue_in("char c = in[r]; out[c - 'a'] = 0;", below) == "negative_index:4");
}

TEST_CASE("one mistake on several lines is told once") {
    const std::vector<Finding> findings =
        studied(kernel_with("tile[t] = out[r];\nout[r] = 0;"), {overrun(sums, 5, 5), overrun(sums, 5, 5, 5)});
    CHECK_FALSE(findings.at(0).folded);
    CHECK(findings.at(1).folded);
}

TEST_CASE("behind a guard that is right, the length of a row is blamed") {
    CHECK(clue_in("if (r < h) out[r] = in[r * h];", overrun(grid, 15, 3)) == "wrong_row_length:4");
}

TEST_CASE("there is no clue where the text and the run disagree") {
    CHECK(clue_in("out[r] = 0;", overrun(sums, 7, 5)).empty());
    CHECK(clue_in("if (r < h) out[r] = 0;", overrun(sums, 5, 5)).empty());
    CHECK(clue_in("out += 3; out[r] = 0;", overrun(sums, 5, 5)).empty());
}

TEST_CASE("a shared array is held against the block") {
    CHECK(clue_in("tile[r] = 0;", overrun(tile, 8, 8)) == "grid_index_in_shared:3");
    const Storage small{StorageKind::shared, "small", {4}};
    CHECK(clue_in("__shared__ float small[2][2];\nsmall[t][0] = 0;", overrun(small, 4, 2, 5)) ==
          "block_larger_than_array:4");
    const std::string dynamic =
        replace_all(kernel_with("extern __shared__ float small[]; small[t] = 0;"), "2, 8", "2, 8, 4 * sizeof(float)");
    CHECK_CONTAINS(words_for(studied(dynamic, {overrun(small, 4, 4)}).at(0)).message,
                   "in the `4 * sizeof(float)` bytes");
}

TEST_CASE("a race says which barrier is missing") {
    const Actor reader = thread(0, Action::read);
    const Actor writer = thread(1, Action::write);
    CHECK(clue_in("tile[t] = 1;\nout[r] = tile[1];", race(tile, reader, 5, writer, 4)) == "no_barrier_between:4");
    CHECK(clue_in("for (int p = 0; p < w; p++) { tile[t] = p;\n__syncthreads();\nout[r] += tile[1]; }",
                  race(tile, writer, 4, reader, 6)) == "no_barrier_before_next_pass:4");
    CHECK(clue_in("for (int s = 4; s; s /= 2)\nif (t < s) tile[t] += tile[t + s];", race(tile, reader, 5, writer, 5)) ==
          "loop_without_barrier:4");
    CHECK(clue_in("for (int s = 4; s; s /= 2) {\ntile[t] += tile[t ^ s]; __syncthreads(); }",
                  race(tile, reader, 5, writer, 5)) == "reads_and_writes_at_once:5");
    CHECK(clue_in("for (int s = 4; s; s /= 2) {\nif (t < s) tile[t] += tile[t + s];\nif (s > 2) __syncthreads(); }",
                  race(tile, reader, 5, writer, 5)) == "barrier_in_some_passes:6");
}

TEST_CASE("a race for one element tells an update from an index that is wrong") {
    const Finding of_blocks = race(sums, thread(9, Action::write), 4, thread(1, Action::write), 4);
    CHECK(clue_in("out[t] += in[r];", of_blocks) == "lost_update:4");
    CHECK(clue_in("out[t] = 1;", of_blocks) == "index_ignores_coordinate:4");
    CHECK(clue_in("out[blockIdx.x + t] = 1;", race(sums, thread(8, Action::write), 4, thread(1, Action::write), 4)) ==
          "same_index:4");
    CHECK(clue_in("for (int i = r; i < h; i += blockDim.x) out[i] += 1;", of_blocks) == "step_shorter_than_grid:4");
    const Finding harmless{
        .cause = Cause::race_of_equal_values, .subject = of_blocks.subject, .where = line(4), .related = line(4)};
    CHECK(clue_in("for (int i = r; i < h; i += blockDim.x) out[i] = 1;", harmless) == "step_shorter_than_grid:4");
    CHECK(clue_in("out[t] = 1;", harmless).empty());
    const Finding of_lanes = race(sums, thread(2, Action::write), 4, thread(3, Action::write), 4);
    CHECK(clue_in("out[t / 2] = in[t];", of_lanes) == "whole_group_stores:4");
    CHECK(clue_in("int at = *out; tile[at] = 1;\natomicAdd(out, 1);",
                  race(sums, thread(0, Action::update), 5, thread(1, Action::read), 4)) == "read_beside_atomic:4");
    CHECK(clue_in("__shared__ float sum;\nsum = r;", race({StorageKind::shared, "sum"}, thread(0, Action::write), 5,
                                                          thread(1, Action::write), 5)) == "shared_scalar:4");
}

TEST_CASE("a barrier is traced to the test that depends on the thread") {
    const Finding left{.cause = Cause::left_before_barrier, .where = line(5)};
    CHECK(clue_in("if (r >= h) return;\n__syncthreads();", left) == "exit_before_barrier:4");
    CHECK(clue_in("if (r < h) {\n__syncthreads(); }", left) == "barrier_under_test:4");
    CHECK(clue_in("if (w > 0) {\n__syncthreads(); }", left).empty());
}

TEST_CASE("an unset value is traced to its declaration or its store") {
    const auto unset = [](UnsetKind kind) {
        return Finding{.cause = Cause::unset_output,
                       .subject = {.launch = KernelLaunch{"total", {2}, {4}}},
                       .evidence = UnsetValue{.kind = kind, .name = "tile", .where = line(5)},
                       .where = line(5)};
    };
    CHECK(clue_in("float own[8]; own[t] = 1; __syncthreads();\nout[r] = own[0];", unset(UnsetKind::local)) ==
          "lacks_shared:4");
    CHECK(clue_in("float own[8]; own[1] = 1; __syncthreads();\nout[r] = own[0];", unset(UnsetKind::local)).empty());
    CHECK(clue_in("float sum;\nout[r] = sum + 1;", unset(UnsetKind::variable)) == "declared_without_value:4");
    CHECK(clue_in("if (r < h) tile[t] = 1;\nout[0] = tile[7];", unset(UnsetKind::shared)) == "store_skipped:4");
    CHECK(clue_in("tile[t] = 1;\nout[0] = tile[7];", unset(UnsetKind::shared)) == "too_few_threads_fill:4");
    CHECK(clue_in("\natomicAdd(&tile[t], 1);", unset(UnsetKind::shared)) == "shared_never_set:2");
    CHECK(clue_in("\natomicAdd(tile + t, 1);", unset(UnsetKind::shared)) == "shared_never_set:2");
    CHECK(clue_in("atomicExch(&tile[0], 0);\natomicAdd(tile + t, 1);", unset(UnsetKind::shared)).empty());
    CHECK(clue_in("tile[t].x = 1;\nout[0] = tile[7].x;", unset(UnsetKind::shared)) == "too_few_threads_fill:4");
    CHECK(clue_in("float own[2];\nown[t % 2] += 1;", unset(UnsetKind::local)) == "declared_without_value:4");
    CHECK(clue_in("float own[2]; fill(own);\nown[t % 2] += 1;", unset(UnsetKind::local)).empty());

    const auto said_of = [&](const std::string& stores) {
        return words_for(studied(kernel_with(stores + "\nout[0] = tile[7];"), {unset(UnsetKind::shared)}).at(0))
            .message;
    };
    CHECK_CONTAINS(said_of("tile[t] = 1;"), "fills only 4 of its 8 (one gap is tile[4] to tile[7])");
    CHECK_CONTAINS(said_of("tile[t + 1] = 1; if (t == 0 && r - 1 < h) tile[0] = 1; if (!(t < 3)) tile[t + 3] = 1;"),
                   "only 6 of the 8 elements of tile (one gap is tile[7])");
    CHECK_CONTAINS(said_of("for (int i = t; i < 7; i += blockDim.x) tile[i] = 1;"), "only 7 of the 8 elements");
    for (const char* stores :
         {"tile[t] = 1; tile[t + 4] = 1;", "tile[t] = 1; if (in[t] > 0) tile[t + 4] = 1;",
          "for (int i = t; i < 8; i += 4) tile[i] = 1;", "for (int i = t; i < in[0]; i += 4) tile[i] = 1;"}) {
        CHECK_FALSE_MESSAGE(contains(said_of(stores), "gap"), stores);
    }
}

TEST_CASE("a total that is cleared beside the atomics of other blocks is called so") {
    const Finding seen = race(sums, thread(8, Action::update), 5, thread(0, Action::write), 4);
    CHECK(clue_in("if (r == 0) *out = 0;\natomicAdd(out, in[r]);", seen) == "set_beside_atomic:4");
    CHECK(clue_in("out[r] = in[r];\natomicAdd(out, 1);", seen).empty());
}

TEST_CASE("an overrun is put down to a vector's width, or to a buffer that is shorter than the grid") {
    CHECK(clue_in("float4 v = ((const float4*)in)[r];", overrun(grid, 16, 4)) == "index_counts_vectors:4");
    CHECK(clue_in("float4 v[9]; v[t].x = in[r + 12];", overrun(grid, 16, 4)) != "index_counts_vectors:4");
    const Storage parts{StorageKind::allocation, "sums", {1}, line(7)};
    CHECK(clue_in("if (t == 0) out[blockIdx.x] = 1;", overrun(parts, 1, 8)) == "grid_larger_than_buffer:7");
}

TEST_CASE("a launch that lacks a figure is called so") {
    const auto clue_with = [](const std::string& figures) {
        const std::string source = kernel_with("extern __shared__ float p[]; p[t] = 1;");
        return first_clue(replace_all(source, "2, 8", figures), {{Cause::wrong_values}});
    };
    CHECK(clue_with("2") == "launch_without_block:7");
    CHECK(clue_with("2, 8") == "launch_without_bytes:7");
    CHECK(clue_with("2, 8, 32").empty());
}

TEST_CASE("a counter on the device is called stale only if nothing could reset it") {
    const auto clue_with = [](const std::string& more) {
        return first_clue("__device__ int next;\n" + kernel_with("out[atomicAdd(&next, 1)] = 1;" + more),
                          {{Cause::wrong_values}});
    };
    CHECK(clue_with("") == "symbol_never_reset:1");
    for (const char* reset :
         {"next = 0;", "cudaMemcpyToSymbol(next, in, 4);", "atomicExch(&next, 0);", "clear(next);"}) {
        CHECK_MESSAGE(clue_with(reset).empty(), reset);
    }
}

TEST_CASE("code that misleads is told of only when the run fails") {
    const std::pair<const char*, const char*> bodies[] = {
        {"if (r < h); out[r] = 0;", "empty_body:4"},
        {"out[r] = 1 / 3 * in[r];", "fraction_is_zero:4"},
        {"#define WIDE 8 + 2\nout[r * WIDE] = 0;", "macro_without_parentheses:5"},
        {"extern __shared__ float p[];\nextern __shared__ float q[]; p[t] = q[t];", "extern_arrays_overlap:5"},
        {"int i = threadIdx.x + gridDim.x * blockIdx.x;", "blocks_misplaced:4"},
        {"long i = (long)blockIdx.x * gridDim.x + t;", "blocks_misplaced:4"},
        {"int i = blockIdx.y * gridDim.x + blockIdx.x;", ""},
        {"out[r] = in[r] * 1 / 3 + 1.0f / 3;", ""},
        {"#define TINY 1e-5f\nout[r] = in[r] * TINY + 1e-3 / 4 + .1 / 2;", ""},
    };
    for (const auto& [body, clue] : bodies) {
        CHECK(clue_in(body, {Cause::wrong_values}) == clue);
        CHECK(studied(kernel_with(body), {}).empty());
    }
}

TEST_CASE("the study of a source that is made to slow it is given up") {
    const std::string changes = replace_all(std::string(2000, 'x'), "x", "n = n + 1; cudaMemset(out, 0, n);");
    CHECK(clue_in("int n = 0; if (r < h); out[r] = 0;" + changes, {Cause::wrong_values}).empty());
    for (const char* piece : {"t<<<,", "t?", "t=", "}int a={"}) {
        const std::string chain = replace_all(std::string(5000, 'x'), "x", piece);
        CHECK_MESSAGE(clue_in("if (r < h); out[r] = 0;" + chain + "t;", {Cause::wrong_values}).empty(), piece);
    }
}

TEST_CASE("a source that is cut off anywhere, or nested without end, is studied without harm") {
    const std::string source = kernel_with("for (int c = 0; c <= w; c++) if (r < h) out[r] += t ? in[r * w + c] : 0;");
    for (std::size_t length = 0; length < source.size(); ++length) {
        for (const std::string& text : {source.substr(0, length), std::string(source).erase(length, 1)}) {
            CHECK_FALSE(studied(text, {overrun(grid, 15, 4)}).empty());
            CHECK(studied(text,
                          {{.cause = Cause::compiler_error, .evidence = Quote{"expected a \";\""}, .where = line(4)}})
                      .size() == 1);
        }
    }
    CHECK(clue_in(replace_all(std::string(5000, 'x'), "x", "if (r) ") + "out[r] = 0;", {Cause::wrong_values}).empty());
    CHECK(clue_in("DROP(out[()]);", overrun(sums, 5, 5)) == "index_beyond_tests:4");
    CHECK(clue_in("int p = p + q, q = p; out[p] = 0;", overrun(sums, 5, 5)) == "index_beyond_tests:4");
}

TEST_CASE("an array that is stored to through a cast is not called unset") {
    const Finding unset = unset_on(5, UnsetKind::shared);
    for (const char* store :
         {"reinterpret_cast<float2&>(tile[2 * t]) = two;", "(float2&)tile[2 * t] = two;",
          "float2& own = reinterpret_cast<float2&>(tile[t]);", "*(float2*)&(tile[t]) = two;", "PAIR(tile[t]) = two;"}) {
        CHECK_MESSAGE(clue_in(std::string(store) + "\nout[0] = tile[7];", unset).empty(), store);
    }
    CHECK(clue_in("out[1] = sqrtf(tile[t]);\nout[0] = tile[7];", unset) == "shared_never_set:2");
}

TEST_CASE("a spare column is a gap only where it is read") {
    const Finding unset = unset_on(5, UnsetKind::shared, "wide");
    const std::string fill = "__shared__ float wide[2][6]; wide[t / 4][t % 4] = 1;\n";
    CHECK(clue_in(fill + "out[0] = wide[1][3];", unset).empty());
    CHECK_CONTAINS(said_in(fill + "for (int i = 0; i < 6; i++) out[0] += wide[1][i];", unset),
                   "wide[1][4] to wide[1][5]");
    CHECK_CONTAINS(said_in("__shared__ float wide[3][5]; wide[t / 4][t % 4] = 1;\nout[0] = wide[w][in[0]];", unset),
                   "gap is wide[2][0]");
}

TEST_CASE("a guard is blamed for a gap only if it turns a thread of that block away") {
    const Finding unset = unset_on(5, UnsetKind::shared, "wide");
    CHECK(clue_in("__shared__ float wide[9]; if (r < h) wide[t] = 1;\nout[0] = wide[8];", unset) == "store_skipped:4");
    CHECK(clue_in("__shared__ float wide[9]; if (r < h * w) wide[t] = 1;\nout[0] = wide[8];", unset) ==
          "too_few_threads_fill:4");
}

TEST_CASE("a race that no barrier in the block would mend is told apart") {
    const Actor first = thread(0, Action::read);
    const Actor next = thread(1, Action::write);
    const std::string swap = "if (out[r] > out[r + 1]) { float v = out[r]; out[r] = out[r + 1]; out[r + 1] = v; }";
    CHECK(clue_in(swap, race(sums, first, 4, next, 4)) == "pairs_overlap:4");
    CHECK(clue_in("for (int p = 0; p < h; p++) " + swap, race(sums, first, 4, next, 4)) != "pairs_overlap:4");
    CHECK(clue_in("int outer = r; if (outer < h) { out[r] = 0;\nout[r + 1] = 1; }",
                  race(sums, thread(0, Action::write), 5, next, 4))
              .empty());

    const Finding of_blocks = race(sums, first, 6, thread(9, Action::write), 4);
    CHECK(clue_in("out[t] = 1;\n__syncthreads();\ntile[t] = out[1];", of_blocks) == "barrier_of_one_block:5");
    CHECK(clue_in("out[t] = 1;\ntile[t] = 0; __syncthreads();\ntile[t] = out[1];", of_blocks).empty());

    const auto through_helper = [&](const std::string& steps) {
        return first_clue("__device__ void order(float* p, int i) { p[i] = p[i + 1]; }\n" +
                              replace_all(kernel_with(steps), "__shared__ float tile[8];", ""),
                          {race(sums, thread(7, Action::read), 1, thread(8, Action::write), 1)});
    };
    CHECK(through_helper("for (int p = 0; p < h; p++) { order(out, r); __syncthreads(); }") ==
          "barrier_of_one_block:5");
    CHECK(through_helper("for (int p = 0; p < h; p++) order(out, r);").empty());

    const Finding of_lanes = race(sums, first, 4, next, 4);
    CHECK(clue_in("for (int i = 1; i < h; i++) out[i] += in[i];", of_lanes) == "every_thread_repeats:4");
    CHECK(clue_in("for (int i = 1; i < h; i++) out[i] += in[t];", of_lanes) == "lost_update:4");

    const std::string in_place = replace_all(kernel_with("out[r] = in[r] + in[r + 1];"), "(grid, sums", "(sums, sums");
    CHECK(first_clue(in_place, {of_lanes}) == "one_array_twice:7");
}

TEST_CASE("a thread's place may come from a function, or from its group") {
    const Finding met = race(sums, thread(1, Action::write), 4, thread(0, Action::write), 4);
    const std::string helper = "__device__ int place() { return threadIdx.x; } ";
    CHECK(first_clue(helper + kernel_with("out[place() / 2] = t;"), {met}) == "whole_group_stores:4");
    CHECK(clue_in("int at = this_grid().thread_rank(); out[at / 2] = t;", met).empty());
}

TEST_CASE("a variable that the host can set has no known value") {
    const Finding stopped{Cause::instruction_limit, {two_blocks, thread(0, Action::read)}, {}, line(4)};
    const std::string kernel = kernel_with("for (int i = 0; i < h; i += step) tile[t] += 1;");
    CHECK(first_clue("const int step = 0; " + kernel, {stopped}) == "counter_stuck:4");
    CHECK(first_clue("__constant__ int step = 0; " + kernel, {stopped}).empty());
}

TEST_CASE("a shuffle that lacks a lane is traced to the test that parts the warp") {
    Finding unset = unset_on(5, UnsetKind::absent_lane);
    const std::string shuffle = "\nout[r] += __shfl_down_sync(~0u, out[r], by);";
    CHECK(clue_in(shuffle, unset) == "block_of_part_warp:5");
    unset.subject.launch = KernelLaunch{"total", {1}, {64}};
    CHECK(clue_in("for (int by = 16; by > 0; by /= 2) if (t < by)" + shuffle, unset) == "warp_call_under_test:4");
    CHECK(clue_in("for (int by = 16; by > 0; by /= 2) if (t < 32)" + shuffle, unset).empty());
    CHECK(clue_in("for (int by = t; by < 40; by += 32)" + shuffle, unset) == "warp_call_under_test:4");
    CHECK(clue_in("for (int by = t; by < 64; by += 32)" + shuffle, unset).empty());
}

TEST_CASE("a loop is called endless only if its own text shows it") {
    const Finding stopped{.cause = Cause::instruction_limit,
                          .subject = {.launch = two_blocks, .actor = thread(0, Action::read)},
                          .where = line(5)};
    const std::pair<const char*, const char*> loops[] = {
        {"for (int s = 4; s >= 0; s /= 2)", "counter_stuck:4"},
        {"for (int s = 0; s < 8; s *= 2)", "counter_stuck:4"},
        {"for (int i = r; i < h; i += blockIdx.x)", "counter_stuck:4"},
        {"int j = 0; for (int i = 0; i < w; j++)", "condition_never_changes:4"},
        {"int i = t; while (i < h)", "condition_never_changes:4"},
        {"for (unsigned char v = 0; v <= 255; v++)", "counter_too_narrow:4"},
        {"for (int i = 0; i < w; i--)", "counter_moves_away:4"},
        {"for (int s = 4; s > 0; s /= 2)", ""},
        {"for (int i = w; i > 0; i--)", ""},
        {"for (unsigned i = w; i < 9; i--)", ""},
        {"for (int s = 4; s >= 0; s /= 2) if (s == 0) break; else", ""},
        {"int i = 0; do { i++; } while (i < w);", ""},
        {"while (out[0] < 1)", ""},
        {"for (const float* p = in; p < in + w; p++)", ""},
        {"Row row = row_of(r); for (float v : row)", ""},
        {"for (char v = 0; v < 128; v++)", "counter_too_narrow:4"},
        {"for (unsigned char v = 0; v != 100; v++)", ""},
        {"for (signed char v = 9; v >= 0; v--)", ""},
        {"if (h < 0) for (int s = 0; s < 8; s *= 2)", ""},
    };
    for (const auto& [loop, clue] : loops) {
        const std::string body = std::string(loop) + "\ntile[t] += 1;";
        CHECK_MESSAGE(clue_in(body, stopped) == clue, body);
    }
}
