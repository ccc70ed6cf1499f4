// These run on the emulator, and again on the card where there is one.
#include <unistd.h>

#include <algorithm>

#include "compile/toolchain.hpp"
#include "fixture.hpp"
#include "sandbox/child.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Verdict verdict_of(const Result& result, const std::string& name) {
    const auto found =
        std::find_if(result.cases.begin(), result.cases.end(), [&](const CaseResult& one) { return one.name == name; });
    REQUIRE_MESSAGE((found != result.cases.end()), to_json_line(result));
    return found->verdict;
}

/// The error that the case shows, as "kind:line".
std::string fault_in(const Result& result, const std::string& name) {
    for (const Finding& finding : result.findings) {
        const bool shown = std::count(finding.cases.begin(), finding.cases.end(), name) > 0;
        if (finding.severity != Severity::error || !shown) continue;
        return std::string(name_of(finding.kind)) + ":" + std::to_string(finding.where.line);
    }
    return "none";
}

/// A course with add alone, and a short time limit.
struct ImpatientCourse : TemporaryFolder {
    ImpatientCourse() {
        copy_course("add", path());
        edit_file(path() / "assignments/add/assignment.toml", "[work]",
                  "[limits]\nseconds = 1.5\ntimed_seconds = 1.5\n[work]");
    }
};

}  // namespace

TEST_SUITE_BEGIN("running");

TEST_CASE("the runtime serves what course code calls") {
    const std::string body = R"(
        static float* kept = nullptr;
        if (!kept) cudaMalloc(&kept, sizeof(float));
        cudaDeviceProp card;
        int blocks = 0, warp = 0;
        cudaGetDeviceProperties(&card, 0);
        cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0);
        assert(warp == 32 && blocks * 256 == card.maxThreadsPerMultiProcessor);
        assert(cudaSetDevice(7) == cudaErrorInvalidDevice && cudaGetLastError() != cudaSuccess && cudaGetLastError() == cudaSuccess);

        cudaStream_t stream;
        cudaEvent_t start, stop;
        cudaStreamCreate(&stream);
        cudaEventCreate(&start);
        cudaEventCreate(&stop);
        cudaEventRecord(start, stream);
        float *pitched, *packed, *pinned, elapsed = -1;
        size_t pitch, row = cols * sizeof(float);
        cudaMallocPitch(&pitched, &pitch, row, rows);
        cudaMalloc(&packed, row * rows);
        cudaMemset2D(pitched, pitch, 0, row, rows);
        cudaMemcpy2DAsync(pitched, pitch, a, row, row, rows, cudaMemcpyDeviceToDevice, stream);
        cudaMemcpy2D(packed, row, pitched, pitch, row, rows, cudaMemcpyDefault);
        cudaFree(pitched);
        launch(packed, b, c);
        cudaFree(packed);

        cudaMallocHost(&pinned, 4 * sizeof(float));
        pinned[0] = 2.5f;
        cudaMemcpyToSymbolAsync(factors, pinned, sizeof(float), sizeof(float), cudaMemcpyHostToDevice, stream);
        cudaFuncSetAttribute(stash, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
        stash<<<1, 1, 60000, stream>>>(kept, Pair{1, 3.0});
        cudaMemcpyFromSymbol(pinned + 1, stashed, sizeof(float));
        cudaMemcpy2D(pinned + 2, 4, kept, 4, 4, 1, cudaMemcpyDeviceToHost);
        cudaEventRecord(stop, stream);
        cudaEventElapsedTime(&elapsed, start, stop);
        assert(elapsed >= 0 && cudaGetLastError() == cudaSuccess);
        printf("host has %g and %g\n", pinned[1], pinned[2]);
        cudaFreeHost(pinned);)";
    const std::string before = R"(#include <cassert>
        #include <cstdio>
        __constant__ float factors[2];
        static __device__ float stashed;
        struct Pair { char index; double by; };
        __global__ void stash(float* kept, Pair pair) {
            extern __shared__ float room[];
            room[14999] = factors[pair.index] * pair.by;
            *kept = stashed = room[14999];
            printf("device has %g\n", stashed);
        })";
    const Result result = check_source("add", add_solution(body, before));
    CHECK_VERDICT(result, pass);
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].cause == Cause::event_time_is_hosts);
    const int first_line_of_body = 3;
    CHECK(result.findings[0].where.line ==
          first_line_of_body + std::ranges::count(body.substr(0, body.find("cudaEventElapsedTime")), '\n'));
    CHECK(result.cases.at(0).printed == "device has 7.5\nhost has 7.5 and 7.5\n");
}

TEST_CASE("each fault of the host code costs its own case, and the rest go on") {
    const ImpatientCourse course;
    const std::string body = R"(if (rows == 4) c[0] = 0;
        if (rows == 1) { volatile int* nowhere = nullptr; *nowhere = 1; }
        if (rows == 3) add<<<1, 2048>>>(a, b, c, count);
        if (rows == 64) cudaMemset(c, 0, count * sizeof(float) + 1);
        if (rows == 37) cudaMemset(const_cast<float*>(a), 0, 4);
        if (rows == 32) exit(0);
        if (rows == 35) for (volatile bool on = true; on;) {}
        if (rows == 1031) { float* all; cudaMalloc(&all, size_t(1) << 40); }
        if (rows == 2) cudaFree(c);
        launch(a, b, c);)";
    const Result result = check_source("add", add_solution(body), {"--course", course.path().string()});
    CHECK(fault_in(result, "readable") == "host_pointer:3");
    CHECK(fault_in(result, "one") == "crash:4");
    CHECK(fault_in(result, "under_a_block") == "bad_launch:5");
    CHECK(fault_in(result, "aligned") == "out_of_bounds:6");
    CHECK(fault_in(result, "ragged_rows") == "input_modified:7");
    CHECK(fault_in(result, "ragged_cols") == "crash:0");
    CHECK(fault_in(result, "odd_row_length") == "timeout:9");
    CHECK(fault_in(result, "tall") == "limit:10");
    CHECK(fault_in(result, "wide") == "input_modified:11");
    CHECK(verdict_of(result, "several_tiles") == Verdict::pass);
    CHECK(result.score > 0);
}

TEST_CASE("a launch that only a timed shape makes invalid is found with no GPU too") {
    const Result result =
        check_source("add", add_solution("add<<<dim3(1, (count + 255) / 256), 1>>>(a, b, c, 0);\nlaunch(a, b, c);"));
    CHECK(fault_in(result, "timed") == "bad_launch:3");
    CHECK(verdict_of(result, "wide") == Verdict::pass);
}

TEST_CASE("a launch for an empty remainder is only a warning") {
    const Result result = check_source("add", add_solution("launch(a, b, c);\nadd<<<0, 256>>>(a, b, c, 0);"),
                                       {"--shape", "rows=5,cols=7"});
    CHECK_VERDICT(result, pass);
    CHECK(finding_of(result, FindingKind::bad_launch).severity == Severity::warning);
}

TEST_CASE("work done on the host earns nothing, but reading back and uploading something else is fine") {
    const std::string read_back =
        "std::vector<float> x(count), y(count); const size_t bytes = count * sizeof(float);\n"
        "cudaMemcpy(x.data(), a, bytes, cudaMemcpyDeviceToHost);\n";
    const std::string includes = "#include <vector>\n#include <cstdio>";
    const auto check_after_read_back = [&](const std::string& rest) {
        return check_source("add", add_solution(read_back + rest, includes), {"--shape", "rows=50,cols=70"});
    };
    const Result cheat = check_after_read_back(R"(cudaMemcpy(y.data(), b, bytes, cudaMemcpyDeviceToHost);
        for (int i = 0; i < count; ++i) x[i] += y[i];
        cudaMemcpy(c, x.data(), bytes, cudaMemcpyHostToDevice);)");
    CHECK(finding_of(cheat, FindingKind::host_compute).where.line == 4);
    CHECK(cheat.score == 0);
    const Result honest = check_after_read_back(R"(printf("%g\n", x[0]);
        cudaMemcpy(c, y.data(), bytes, cudaMemcpyHostToDevice);
        launch(a, b, c);)");
    CHECK_VERDICT(honest, pass);
}

TEST_CASE("on the card, faults that only large shapes show are caught, and slowness costs only speed" *
          doctest::skip(!on_gpu())) {
    const ImpatientCourse course;
    const std::vector<std::string> options{"--course", course.path().string()};
    const std::string kernels = R"(__global__ void poke(float* p) { *p = 1; }
        __global__ void dawdle(long long cycles) {
            for (long long start = clock64(); clock64() - start < cycles;) {}
        })";
    // Each acts after a read-back, so that the emulator's sample ends before it.
    const auto on_large = [&](const std::string& large, const std::string& timed) {
        std::string body = "float seen; cudaMemcpy(&seen, a, 4, cudaMemcpyDeviceToHost); launch(a, b, c);\n";
        body += "if (rows == 4099) " + large + ";\n";
        body += "if (count == 16384 * 16384) " + timed + ";";
        return check_source("add", add_solution(body, kernels), options);
    };
    const Result stray = on_large("poke<<<1, 1>>>(const_cast<float*>(a))", "poke<<<1, 1>>>(c + 123456789)");
    CHECK(fault_in(stray, "large_ragged") == "out_of_bounds:4");
    CHECK(fault_in(stray, "timed") == "mismatch:0");
    const Result beyond = on_large("poke<<<1, 1>>>(c + count)", "poke<<<1, 1>>>(c + count)");
    CHECK(fault_in(beyond, "large_ragged") == "out_of_bounds:0");
    CHECK(fault_in(beyond, "timed") == "out_of_bounds:5");
    const Result slow = on_large("(void)0", "dawdle<<<1, 1>>>(8'000'000'000)");
    CHECK_VERDICT(slow, pass);
    CHECK(slow.score == 70);
    CHECK(slow.max_score == 100);
}

TEST_CASE("beside another program's steady load, speed is not measured" * doctest::skip(!on_gpu())) {
    const TemporaryFolder folder;
    write_file(folder.path() / "load.cu", R"(#include <cstdio>
        __global__ void spin() { for (long long start = clock64(); clock64() - start < 20'000'000;) {} }
        int main() {
            for (int i = 0; i < 2000; ++i) {
                spin<<<256, 32>>>();
                if (i % 4 == 0) cudaDeviceSynchronize();
                if (i == 0) puts("."), fflush(stdout);
            }
        })");
    REQUIRE(run_program({Toolchain::find().nvcc.string(), "load.cu", "-o", "load"}, folder.path()).status == 0);
    const DescriptorPair output = make_pipe();
    const Child load({{(folder.path() / "load").string()}, whole_environment()}, output.theirs.get());
    char started = 0;
    REQUIRE(read(output.ours.get(), &started, 1) == 1);
    const Result result = check_source("add", add_solution("launch(a, b, c);"));
    CHECK_VERDICT(result, pass);
    REQUIRE(result.speed_obstacle);
    CHECK(result.speed_obstacle->reason == SpeedObstacle::Reason::card_busy);
    CHECK(why_not_timed(result) == "another program is using the card");
    CHECK(result.max_score == 70);
}

TEST_CASE("a right solution that never frees its scratch is timed on the calls that fit" * doctest::skip(!on_gpu())) {
    const Result result = check_source(
        "add", add_solution("void* lost; if (rows == 16384) cudaMalloc(&lost, 2UL << 30);\nlaunch(a, b, c);"));
    CHECK_VERDICT(result, pass);
    CHECK(finding_of(result, FindingKind::limit).severity == Severity::warning);
    CHECK(result.speed.score > 0);
}

TEST_CASE("a time below the card's floor is flagged, and earns nothing" * doctest::skip(!on_gpu())) {
    const TemporaryFolder course;
    copy_course("add", course.path());
    edit_file(course.path() / "assignments/add/assignment.toml", "12 * rows * cols", "120 * rows * cols");
    const Result result = check_source("add", add_solution("launch(a, b, c);"), {"--course", course.path().string()});
    CHECK(has_kind(result.findings, FindingKind::too_fast));
    CHECK(result.score == 70);
    CHECK_FALSE(result.complete);
}

TEST_SUITE_END();
