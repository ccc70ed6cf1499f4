// Right code that looks like a known mistake, in a run that fails for another reason.
#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// `steps` take the place of the launch, on line 7.
std::string solve_with(const std::string& steps, const std::string& body = "") {
    return replace_all(kernel_with(body), "total<<<2, 8>>>(grid, sums, rows, cols);", steps);
}

std::string clue_to_wrong_values(const std::string& source) { return first_clue(source, {{Cause::wrong_values}}); }

Finding refusal(int on, const std::string& words) { return {Cause::compiler_error, {}, Quote{words}, line(on)}; }

}  // namespace

TEST_CASE("pointers that are swapped are not taken for a copy") {
    CHECK(clue_to_wrong_values(solve_with("float* next; sums = next;")) == "pointer_assigned:7");
    for (const char* steps :
         {"float* next; float* old = sums; sums = next; next = old;",
          "float* next; float* old = next; next = sums; sums = old;", "float* next; grid = next;"}) {
        CHECK_MESSAGE(clue_to_wrong_values(solve_with(steps)).empty(), steps);
    }
}

TEST_CASE("a helper that hands its new buffer back has not lost it") {
    const auto clue_with = [](const std::string& helper) {
        return first_clue(helper + solve_with("float* own; make(own);"), {{Cause::kernel_host_pointer}});
    };
    CHECK(clue_with("void make(float* p) { cudaMalloc(&p, 4); }") == "allocation_into_copy:1");
    CHECK(clue_with("void make(float*& p) { cudaMalloc(&p, 4); }").empty());
    CHECK(clue_with("float* make(float* p) { cudaMalloc(&p, 4); return p; }").empty());
}

TEST_CASE("a buffer that is large enough is not blamed for an overrun") {
    const Finding past{.cause = Cause::past_the_end, .subject = {.storage = Storage{.made_at = line(7)}}};
    const auto clue_with = [&](const std::string& bytes) {
        return first_clue(solve_with("float* own; cudaMalloc(&own, " + bytes + ");"), {past});
    };
    CHECK(clue_with("rows << 1") == "elements_for_bytes:7");
    CHECK(clue_with("rows << 2").empty());
    CHECK(clue_with("sizeof(own)") == "sizeof_a_pointer:7");
    CHECK(clue_with("rows * sizeof(own)").empty());
}

TEST_CASE("an order that makes no difference is not blamed") {
    const auto clue_with = [](const std::string& body) {
        return clue_to_wrong_values(solve_with("int h = rows, w = cols; total<<<2, 8>>>(grid, sums, w, h);", body));
    };
    CHECK(clue_with("if (r < h * w && t < w) out[r] = 0;") == "arguments_in_other_order:7");
    CHECK(clue_with("if (r < h * w) out[r] = 0;").empty());
}

TEST_CASE("a launch that suits its kernel is not blamed") {
    const auto clue_with = [](const std::string& figures, const std::string& body) {
        return clue_to_wrong_values(replace_all(kernel_with(body), "2, 8", figures));
    };
    CHECK(clue_with("dim3(4, 4), (rows + 1) / 2", "") == "grid_and_block_swapped:7");
    for (const char* figures :
         {"dim3(1, 1), (rows + 1) / 2", "processors(), rows / 2", "4096, rows / 2", "ceil(rows / 8) + 1, 8"})
        CHECK_MESSAGE(clue_with(figures, "").empty(), figures);
    CHECK(clue_with("2, 8", "int b = blockIdx.y * gridDim.x + blockIdx.x, i = threadIdx.y * blockDim.x + t;").empty());
}

TEST_CASE("a count of vectors is meant to round down") {
    const Finding refused{.cause = Cause::empty_grid, .where = line(7)};
    const auto clue_with = [&](const std::string& blocks) {
        return first_clue(solve_with("int quads = cols / 4; total<<<" + blocks + ", 8>>>(grid, sums, rows, cols);"),
                          {refused});
    };
    CHECK(clue_with("quads") == "grid_rounds_down:7");
    CHECK(clue_with("(quads + 7) / 8") == "count_rounds_to_zero:7");
}

TEST_CASE("a test or a block is not blamed alone where the array may be too small") {
    CHECK(clue_in("if (t <= 8) tile[t] = 0;",
                  {.cause = Cause::past_the_end,
                   .subject = {KernelLaunch{"total", {1}, {32}}, Actor{{8, 0, 0}, {0, 0, 0}}, {}, tile, 8},
                   .where = line(4)}) == "test_off_by_one:4");
    const Storage own{StorageKind::allocation, "sums", {5}, line(7)};
    CHECK(said_in("if (r <= h) out[r] = 0;", overrun(own, 5, 5)).starts_with("the test `r <= h` lets `r` reach 5"));
    CHECK(clue_in("int last = in[r] - 1; for (int i = in[0]; i <= last; i++) out[i] = 0;", overrun(sums, 5, 0)) ==
          "test_of_other_size:4");
}

TEST_CASE("threads that meet are not taken for a group, or for a loop over the grid") {
    const Finding of_lanes = race(sums, thread(2, Action::write), 4, thread(3, Action::write), 4);
    CHECK(clue_in("out[r / w + r % w] += 1;", race(sums, thread(3, Action::write), 4, thread(1, Action::write), 4)) ==
          "same_index:4");
    CHECK(clue_in("out[r / 2] += 1;", of_lanes) == "lost_update:4");
    const Finding of_blocks = race(sums, thread(8, Action::write), 4, thread(0, Action::write), 4);
    CHECK(clue_in("for (int i = blockIdx.x; i < h; i += 1) out[i] = t;", of_blocks).empty());
}

TEST_CASE("a test that parts a warp goes before a block that ends within one") {
    CHECK(clue_in("if (t < 4)\nout[r] += __shfl_down_sync(~0u, out[r], 4);", unset_on(5, UnsetKind::absent_lane)) ==
          "warp_call_under_test:4");
}

TEST_CASE("too much shared memory is laid to an array of the kernel that has it") {
    const std::string source =
        "__global__ void one() { __shared__ char wide[40000]; }\n"
        "__global__ void two() { __shared__ char flags[30000];\n__shared__ float sums[9000]; }\n";
    CHECK(first_clue(source,
                     {refusal(0, "Entry function '_Z3twov' uses too much shared data (0x101d0 bytes, 0xc000 max)")}) ==
          "arrays_too_large:3");
}

TEST_CASE("a refused line is not laid to a name that is right") {
    const auto clue_with = [](const std::string& body, const std::string& words) {
        return first_clue(kernel_with(body), {refusal(4, words)});
    };
    const std::string no_atomic = "no instance of overloaded function \"atomicAdd\"";
    CHECK(clue_with("atomicAdd(*out, 1);", no_atomic) == "atomic_without_address:4");
    CHECK(clue_with("atomicAdd(in + at[t], 1);", no_atomic) == "atomic_of_other_type:4");
    CHECK(clue_with("int *p, i = 1; p[i][i] = 0;", "expression must have pointer-to-object type") == "flat_array:4");
    CHECK(clue_with("int Rows = 1; out[rows] = 0;", "identifier \"rows\" is undefined") == "misspelt_name:4");
    CHECK(clue_with("out[rows] = 0;", "identifier \"rows\" is undefined") == "variable_of_other_function:6");
    CHECK(first_clue("#define TILE_WIDTH 4\nint tile[TILE_WIDHT];",
                     {refusal(2, "identifier \"TILE_WIDHT\" is undefined")}) == "misspelt_name:2");
}

TEST_CASE("a counter that steps by a product does not double") {
    const Storage of_six{StorageKind::shared, "tile", {6}};
    const Finding past{.cause = Cause::past_the_end,
                       .subject = {KernelLaunch{"total", {1}, {6}}, thread(5, Action::read), {}, of_six, 6},
                       .where = line(4)};
    const auto clue_with = [&](const std::string& step) {
        return clue_in("for (int s = 1; s < 5; " + step + ") out[t] += tile[t + s];", past);
    };
    for (const char* step : {"s *= 2", "s <<= 1", "s = 2 * s", "s += s"})
        CHECK_MESSAGE(clue_with(step) == "tree_of_uneven_size:4", step);
    for (const char* step : {"s += 2 * gridDim.x", "s *= 3"})
        CHECK_MESSAGE(clue_with(step) == "index_beyond_tests:4", step);
}

TEST_CASE("a store that puts a value back is not blamed for the garbage that was read") {
    const auto clue_with = [](const std::string& body) {
        const UnsetValue unset{.kind = UnsetKind::scratch, .where = line(5), .made_at = line(9)};
        return first_clue(solve_with("float* own; cudaMalloc(&own, 64); total<<<2, 8>>>(grid, own, rows, cols);", body),
                          {{Cause::unset_output, {}, unset, line(5)}});
    };
    CHECK(clue_with("if (t == 0) out[r] = 1;\nfloat v = out[r];\n") == "buffer_partly_filled:4");
    CHECK(clue_with("\nfloat v = out[r];\nout[r] = 2 * v;").empty());
}
