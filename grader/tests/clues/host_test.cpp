#include "tests/clues/study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// `body` starts on line 5.
std::string host_with(const std::string& body) {
    return "__constant__ float weights[3];\n"
           "__global__ void total(const float* in, float* out, int rows, int cols) {}\n"
           "void solve(const float* grid, float* sums, int rows, int cols) {\n"
           "    float* spare; char* flags;\n" +
           body + "\n}\n";
}

std::string clue_to_failure(const std::string& body) { return first_clue(host_with(body), {{Cause::wrong_values}}); }

}  // namespace

TEST_CASE("a size is called a count of elements only where it is one") {
    for (const char* body :
         {"cudaMemset(sums, 0, rows);", "int size = rows * cols; cudaMemcpy(spare, grid, size, kind);",
          "cudaMemcpyToSymbol(weights, grid, 3);",
          "cudaMalloc(&spare, count * sizeof(float)); cudaMemset(spare, 0, count);"}) {
        CHECK_MESSAGE(clue_to_failure(body) == "elements_for_bytes:5", body);
    }
    for (const char* body :
         {"cudaMemset(sums, 0, rows * 4);", "cudaMemset(sums, 0, rows << 2);",
          "int size = rows * sizeof *sums; cudaMemset(sums, 0, size);", "cudaMemset(flags, 1, rows);",
          "cudaMemcpyToSymbol(weights, grid, sizeof(weights));", "cudaMalloc(&spare, 4096);"}) {
        CHECK_MESSAGE(clue_to_failure(body).empty(), body);
    }
}

TEST_CASE("a call that is given the wrong thing is named") {
    const std::pair<const char*, std::string> calls[] = {
        {"cudaMemcpyToSymbol(weights, grid, sizeof(grid));", "sizeof_a_pointer"},
        {"cudaMemcpy(weights, grid, 12, cudaMemcpyDefault);", "symbol_as_pointer"},
        {"cudaMemcpyToSymbol(weights, grid, 12, cudaMemcpyDeviceToDevice);", "kind_as_offset"},
        {"total<<<1, 1>>>(weights, sums, rows, cols);", "symbol_as_argument"},
        {"total<<<1, 1>>>(grid, sums, cols, rows);", "arguments_in_other_order"},
        {"cudaMalloc((void**)spare, 12);", "allocation_without_address"},
        {"cudaMalloc(&sums, 20);", "allocation_over_argument"},
        {"cudaMemcpy(&spare, grid, rows * sizeof(float), kind);", "address_of_pointer"},
        {"cudaMemset(sums + 2 * sizeof(float), 0, 4);", "bytes_in_index"},
        {"cudaMemset(sums, 20, 0);", "fill_of_no_bytes"},
        {"cudaMemset(sums, 1, 20);", "fill_sets_bytes"},
    };
    for (const auto& [body, sign] : calls) CHECK(clue_to_failure(body) == sign + ":5");
    CHECK(clue_to_failure("cudaMemset((char*)sums + sizeof(float), 0, 4);").empty());
    CHECK(clue_to_failure("size_t at = (size_t)sums; cudaMemset((void*)(at + sizeof(float)), 0, 4);").empty());
    CHECK(clue_to_failure("cudaMemcpyToSymbol(weights, grid, 12, 0, cudaMemcpyDeviceToDevice);").empty());
}

TEST_CASE("a wrong call that happens to work is a warning, and one that is never made is nothing") {
    const std::vector<Finding> findings = studied(host_with("cudaMemset(sums, 20, 0);"), {});
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].severity == Severity::warning);
    CHECK_FALSE(findings[0].is_root);
    CHECK(studied(host_with("}\nint main() { float* p; cudaMemset(p, 20, 0);"), {}).empty());
}

TEST_CASE("a pointer may be copied to one on the device") {
    const std::string body = "cudaMemcpyToSymbol(table, &spare, sizeof(spare));";
    CHECK(studied("__device__ float* table;\n" + host_with(body), {}).empty());
}

TEST_CASE("what only a hidden case shows brings on no warning") {
    Finding overrun{.cause = Cause::past_the_end, .subject = {.storage = Storage{.made_at = line(5)}}};
    const std::string source = host_with("cudaMalloc(&spare, rows);");
    CHECK(first_clue(source, {{Cause::wrong_values}, overrun}) == "elements_for_bytes:5");
    overrun.hidden = true;
    CHECK(studied(source, {{Cause::wrong_values}, overrun}).size() == 2);
}

TEST_CASE("a wrong call at which the run stops is one finding") {
    const std::vector<Finding> findings = studied(host_with("cudaMemcpy(weights, grid, 12, cudaMemcpyDeviceToDevice);"),
                                                  {{.cause = Cause::copy_direction_wants_device, .where = line(5)}});
    REQUIRE(findings.size() == 1);
    CHECK(words_for(findings[0]).advice == "Use cudaMemcpyToSymbol(weights, from, bytes).");
}

TEST_CASE("a pointer on the wrong side is named") {
    const auto clue_to = [](const std::string& body, Cause cause, int on) {
        return first_clue(replace_all(host_with(body), "{}", "{ out[0] = in[0]; }"),
                          {{.cause = cause, .where = line(on)}});
    };
    const std::string launch = "total<<<1, 1>>>(own, sums, rows, cols);";
    CHECK(clue_to("float own[4]; " + launch, Cause::kernel_host_pointer, 2) == "host_memory_as_argument:5");
    CHECK(clue_to("float* own = 0; " + launch, Cause::kernel_null_pointer, 2) == "null_as_argument:5");
    CHECK(clue_to("float* own = 0; cudaMalloc(&own, 0); " + launch, Cause::kernel_null_pointer, 2).empty());
    CHECK(clue_to("float own[5]; cudaMemcpy(own, sums, 20, cudaMemcpyHostToDevice);",
                  Cause::copy_direction_wants_device, 5) == "download_called_upload:5");
}

TEST_CASE("a buffer is called unfilled only if nothing touches it before the launch") {
    const auto clue_after = [](const std::string& call) {
        const std::string body = "cudaMalloc(&spare, 4);\n" + call + "total<<<1, 1>>>(spare, sums, rows, cols);";
        const UnsetValue unset{.kind = UnsetKind::scratch, .where = line(2), .made_at = line(5)};
        return first_clue(replace_all(host_with(body), "{}", "{ out[0] = in[0]; }"),
                          {{Cause::unset_output, {}, unset, line(2)}});
    };
    CHECK(clue_after("") == "buffer_never_filled:5");
    CHECK(clue_after("fill(spare);").empty());
}

TEST_CASE("garbage that is copied into an output is blamed on the buffer that it came from") {
    const Result result = check_source("add", R"(__global__ void twice(float* c) { c[0] *= 2; }
void solve(const float* a, const float* b, float* c, int rows, int cols) {
    float* spare;
    cudaMalloc(&spare, sizeof(float) * rows * cols);
    cudaMemcpy(c, spare, sizeof(float) * rows * cols, cudaMemcpyDeviceToDevice);
    twice<<<1, 1>>>(c);
})",
                                       {"--shape", "rows=1,cols=1"});
    CHECK_CONTAINS(words_for(finding_of(result, FindingKind::uninitialized)).message,
                   "the buffer allocated at kernel.cu:4");
}

TEST_CASE("sizes that solve names in another order come before what they cause") {
    const std::vector<Finding> findings =
        studied("void solve(const float* g, float* s, int cols, int rows) {}", {{Cause::past_the_end}});
    CHECK(words_for(findings.at(0)).message == "solve names its parameters cols, rows where it is given rows, cols");
    CHECK(findings.at(1).folded);
}

TEST_CASE("a refused launch is traced to its arithmetic") {
    const auto clue_to = [](const std::string& configuration, Cause cause) {
        return first_clue(
            host_with("int big = 1 << 30;\ntotal<<<" + configuration + ">>>(grid, sums, rows, cols);"),
            {{.cause = cause, .subject = {.launch = KernelLaunch{"total", {8}, {2000}}}, .where = line(6)}});
    };
    CHECK(clue_to("ceil(rows / 8), 8", Cause::empty_grid) == "grid_rounds_down:6");
    CHECK(clue_to("(rows - 5 + 7) / 8, 8", Cause::empty_grid).empty());
    CHECK(clue_to("(rows - 5) / 8, 8", Cause::empty_grid).empty());
    CHECK(clue_to("(big * cols + 7) / 8, 8", Cause::grid_too_large) == "int_overflow:6");
    CHECK(clue_to("(size_t)big * cols, 8", Cause::grid_too_large).empty());
    CHECK(clue_to("8, (rows + 7) / 8", Cause::bad_block) == "grid_and_block_swapped:6");
    CHECK(clue_to("8, (rows + 31) / 32 * 32", Cause::bad_block) == "block_follows_data:6");
    CHECK(clue_to("8, 8, cols * sizeof(float)", Cause::too_much_dynamic_shared) == "shared_follows_data:6");
    CHECK(clue_to("8, 8, big", Cause::too_much_dynamic_shared).empty());
    CHECK(clue_to("8, 2000", Cause::bad_block).empty());
    CHECK(clue_to("8, dim3(50, 40, rows)", Cause::bad_block).empty());
}

TEST_CASE("a launch of a fixed size is named where it has more partial results than threads") {
    const auto clue_to = [](const std::string& body, const std::string& configuration) {
        return first_clue("__global__ void finish(float* parts, int count) { int i = threadIdx.x; " + body +
                              " }\n"
                              "void solve(const float* grid, float* sums, int rows, int cols) {\n"
                              "    int blocks = (rows * cols + 1) / 2;\n"
                              "    finish<<<" +
                              configuration + ">>>(sums, blocks);\n}\n",
                          {{Cause::wrong_values}});
    };
    CHECK(clue_to("if (i < count) parts[i] = 0;", "1, 4") == "launch_falls_short:4");
    CHECK(clue_to("if (i < count) parts[i] = 0;", "1, 8").empty());
    CHECK(clue_to("if (i < count) parts[i] = 0; if (i + 4 < count) parts[i + 4] = 0;", "1, 4").empty());
    CHECK(clue_to("if (i < count) for (int j = i; j < count; j += 4) parts[j] = 0;", "1, 4").empty());
}

TEST_CASE("a launch of a fixed size is blamed only where the tests over it let it run") {
    const auto clue_under = [](const std::string& test) {
        return first_clue(
            "__global__ void finish(float* parts, int count) { if (threadIdx.x < count) parts[0] = 0; }\n"
            "void solve(const float* grid, float* sums, int rows, int cols) {\n"
            "    int blocks = (rows * cols + 1) / 2;\n" +
                test + " finish<<<1, 4>>>(sums, blocks);\n}\n",
            {{Cause::wrong_values}});
    };
    CHECK(clue_under("if (blocks <= 4)").empty());
    CHECK(clue_under("if (is_small(blocks))").empty());
    CHECK(clue_under("if (blocks > 1)") == "launch_falls_short:4");
    CHECK(clue_under("if (rows == 0) return;") == "launch_falls_short:4");
}

TEST_CASE("a pointer is followed from its allocation to its end") {
    const auto said_of = [](const std::string& body, Cause cause) {
        return words_for(
                   studied(host_with("cudaMalloc(&spare, 64);\n" + body), {{.cause = cause, .where = line(6)}}).at(0))
            .message;
    };
    CHECK_CONTAINS(said_of("free(spare);", Cause::host_uses_device_pointer),
                   "spare points to device memory, but free is");
    CHECK_CONTAINS(said_of("*sums = 0;", Cause::host_uses_device_pointer),
                   "sums points to device memory, but this line");
    CHECK_CONTAINS(said_of("cudaFree(spare); cudaMemcpy(sums, spare, 64, kind);", Cause::transfer_unallocated),
                   "spare is freed on line 6");
    CHECK_FALSE(
        contains(said_of("cudaMemcpy(sums, spare + 99, 64, kind); cudaFree(spare);", Cause::transfer_unallocated),
                 "is freed on"));
    CHECK_FALSE(contains(said_of("if (rows == 0) { cudaFree(spare); return; } cudaMemcpy(sums, spare + 99, 64, kind);",
                                 Cause::transfer_unallocated),
                         "is freed on"));
    CHECK_CONTAINS(said_of("float own[16]; cudaMemcpy(spare, own, 64, cudaMemcpyDeviceToDevice);",
                           Cause::copy_direction_wants_device),
                   "own is in the host's memory, but");
    CHECK(clue_to_failure("sums = spare;") == "pointer_assigned:5");
    CHECK(clue_to_failure("sums = spare; total<<<1, 1>>>(grid, sums, rows, cols);").empty());
}

TEST_CASE("a null pointer is traced to a size that has rounded down to 0") {
    const std::string source = replace_all(
        host_with("cudaMalloc(&spare, rows / 8 * sizeof(float)); total<<<1, 1>>>(grid, spare, rows, cols);"),
        "cols) {}", "cols) { *out = 0; }");
    CHECK_CONTAINS(words_for(studied(source, {{.cause = Cause::kernel_null_pointer, .where = line(2)}}).at(0)).message,
                   "`rows / 8` rounds down, so 5 / 8 is 0");
}

TEST_CASE("a whole program's first finding is the cause, and a hazard that works is a warning") {
    const TemporaryFolder folder;
    write_file(folder.path() / "main.cu", R"(__constant__ float gains[2];
__global__ void spread(int* out) { out[threadIdx.x] = __shfl_sync(0xff, threadIdx.x, 0); }
__global__ void spread_well(int* out) { if (threadIdx.x < 8) out[threadIdx.x] = __shfl_sync(0xff, threadIdx.x, 0); }
__global__ void scale(const float* by, int* out) { out[0] = by[1]; }
int main() {
    int* out;
    cudaMalloc(&out, 32 * sizeof(int));
    spread<<<1, 32>>>(out);
    spread_well<<<1, 32>>>(out);
    scale<<<1, 1>>>(gains, out);
    cudaDeviceSynchronize();
}
)");
    const std::string said = run_kgrade({"run", "main.cu", "--device", "cpu"}, folder.path()).err;
    CHECK_MESSAGE(said.starts_with("main.cu:10: warning: scale is given the host's address for gains"), said);
    CHECK_CONTAINS(said, "main.cu:4: error: thread 0 of block 0 reads through a pointer that is not to device memory");
    CHECK_CONTAINS(said, "main.cu:2: warning: the mask 0xff names only 8 lanes, and leaves out thread 8");
    CHECK_FALSE(contains(said, "main.cu:3"));
}

TEST_CASE("a copy is held against the host's array") {
    Assignment assignment = row_sums();
    assignment.arguments[1].on_host = true;
    const auto clue_with = [&](const std::string& bytes, Finding failure) {
        failure.cases = {"small"};
        std::vector<Finding> findings{failure};
        const std::string body =
            "int size = " + bytes + "; cudaMalloc(&spare, size);\ncudaMemcpy(sums, spare, size, kind);";
        add_clues(findings, {.submission = Submission::from_text("kernel.cu", host_with(body)),
                             .entry = "solve",
                             .assignment = &assignment,
                             .cases = {{.name = "small", .sizes = "rows=5 cols=3"}}});
        return words_for(findings.at(0)).message;
    };
    const Finding overrun{.cause = Cause::past_the_end, .subject = {.storage = Storage{.made_at = line(5)}}};
    CHECK_CONTAINS(clue_with("rows * sizeof(double)", {Cause::host_abort}), "comes to 40 bytes where sums has 20");
    CHECK_CONTAINS(clue_with("rows + sizeof(float)", overrun), "comes to 9 bytes");
    CHECK_FALSE(contains(clue_with("2 * sizeof(float)", {Cause::host_abort}), "comes to"));
    CHECK_FALSE(contains(clue_with("rows * sizeof(float)", overrun), "comes to"));
}

TEST_CASE("garbage in a buffer is traced to the one store that fills it") {
    const auto clue_with = [](const std::string& stores) {
        const std::string source =
            "__global__ void part(float* to) { " + stores + " }\n" +
            replace_all(
                host_with("cudaMalloc(&spare, 64);\npart<<<1, 1>>>(spare); total<<<1, 1>>>(spare, sums, rows, cols);"),
                "{}", "{ out[0] = in[1]; }");
        const UnsetValue unset{.kind = UnsetKind::scratch, .where = line(3), .made_at = line(6)};
        return first_clue(source, {{Cause::unset_output, {}, unset, line(3)}});
    };
    CHECK(clue_with("if (threadIdx.x == 1) to[1] = 1;") == "buffer_partly_filled:1");
    CHECK(clue_with("to[0] = 1; to[2] = 1;").empty());
}
