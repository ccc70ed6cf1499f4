// The other ways to launch and to copy: cooperative launches, cudaLaunchKernelEx, and three dimensions.
#include <set>

#include "scenes.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Before its barrier each block stores what another reads after it, unless `waits` is false.
constexpr const char* cooperative_stage = R"(#include <cooperative_groups.h>
    #include <cassert>
    __global__ void __launch_bounds__(1024) pass_round(int* p, char rounds, bool waits) {
        auto grid = cooperative_groups::this_grid();
        int value = blockIdx.x;
        for (int round = 0; round < rounds; ++round) {
            if (threadIdx.x == 1) p[blockIdx.x] = value;
            if (waits) grid.sync();
            value = p[(blockIdx.x + 1) % gridDim.x];
            grid.sync();
        }
        if (threadIdx.x == 0) p[blockIdx.x] = value;
    }
    static int* p;
    void scene() {
        if (p == nullptr) cudaMalloc(&p, 1 << 16);
        cudaMemset(p, 0, 1 << 16);
    }
    int first() { int value; cudaMemcpy(&value, p, 4, cudaMemcpyDeviceToHost); return value; }
    int most_blocks(int threads) {
        int each, count;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, pass_round, threads, 0);
        cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
        return each * count;
    }
    cudaError_t together(int blocks, int threads, char rounds, bool waits) {
        void* arguments[] = {&p, &rounds, &waits};
        return cudaLaunchCooperativeKernel(pass_round, blocks, threads, arguments);
    })";

/// Each block adds its part, waits, and then copies another block's. It reads `shift` elements too far.
std::string two_phase_add(int shift) {
    const std::string kernel = R"(#include <cooperative_groups.h>
        __global__ void phases(const float* a, const float* b, float* sums, float* c, int count, int shift) {
            const int share = count / gridDim.x + 1, first = blockIdx.x * share + threadIdx.x;
            const int end = min((blockIdx.x + 1) * share, count);
            for (int i = first; i < end; i += 64) sums[i] = a[i] + b[i];
            cooperative_groups::this_grid().sync();
            for (int i = first; i < end; i += 64) c[count - 1 - i] = sums[count - 1 - i + shift];
        })";
    return add_solution(
        "float* sums; cudaMalloc(&sums, 4L * count); int total = count, shift = " + std::to_string(shift) + R"(;
        void* arguments[] = {&a, &b, &sums, &c, &total, &shift};
        cudaLaunchCooperativeKernel(phases, 500, 64, arguments);
        cudaFree(sums);)",
        kernel);
}

}  // namespace

TEST_CASE("a grid's barrier orders all its blocks, up to as many as the card holds") {
    const Scenes scenes{
        "assert(together(7, 40, 3, true) == cudaSuccess && first() == 3)",
        "assert(together(most_blocks(1024), 1024, 1, true) == cudaSuccess && first() == 1)",
        "cudaLaunchAttribute all{cudaLaunchAttributeCooperative}; all.val.cooperative = 1;"
        "cudaLaunchConfig_t shape{5, 32, 0, 0, &all, 1};"
        "assert(cudaLaunchKernelEx(&shape, pass_round, p, 2, true) == cudaSuccess && first() == 2)",
        "cudaLaunchConfig_t shape{1, 32}; cudaMemset(p, 1, 4);"
        "assert(cudaLaunchKernelEx(&shape, pass_round, p, 0, true) == cudaSuccess && first() == 0)",
    };
    const Result result = check_scenes(cooperative_stage, scenes);
    CHECK_VERDICT(result, pass);
    CHECK_MESSAGE(result.findings.empty(), to_json_line(result));
}

TEST_CASE("too many blocks, a missing barrier and a plain launch are each named" * doctest::skip(on_gpu())) {
    const Scenes scenes{
        "assert(together(most_blocks(256) + 1, 256, 1, true) == cudaErrorCooperativeLaunchTooLarge)",
        "together(2, 32, 1, false)",
        "pass_round<<<2, 32>>>(p, 1, true)",
    };
    const Result result = check_scenes(cooperative_stage, scenes);
    std::set<Cause> causes;
    for (const Finding& finding : result.findings) causes.insert(finding.cause);
    CHECK(causes ==
          std::set{Cause::cooperative_grid_too_large, Cause::race_between_blocks, Cause::grid_sync_in_plain_launch});
}

TEST_CASE("a sample passes the barrier, checks the indices after it, and judges no value" * doctest::skip(on_gpu())) {
    const std::vector<std::string> large{"--shape", "rows=2048,cols=2048"};
    const Result right = check_source("add", two_phase_add(0), large);
    CHECK_MESSAGE(right.findings.empty(), to_json_line(right));
    const Result wrong = check_source("add", two_phase_add(1), large);
    REQUIRE(wrong.findings.size() == 1);
    CHECK(wrong.findings[0].cause == Cause::past_the_end);
    CHECK_CONTAINS(wrong.findings[0].source, "+ shift]");
}

TEST_CASE("copies and fills in three dimensions") {
    const std::string stage = R"(#include <cassert>
        static char host[4][3][5];
        static cudaPitchedPtr volume;
        static cudaMemcpy3DParms up, down;
        const cudaExtent whole{5, 3, 4};
        void scene() {
            if (volume.ptr == nullptr) assert(cudaMalloc3D(&volume, whole) == cudaSuccess);
            for (int i = 0; i < 60; ++i) (&host[0][0][0])[i] = i;
            up = down = {};
            up.srcPtr = down.dstPtr = make_cudaPitchedPtr(host, 5, 5, 3);
            up.dstPtr = down.srcPtr = volume;
            up.extent = down.extent = whole;
            up.kind = cudaMemcpyHostToDevice;
            down.kind = cudaMemcpyDeviceToHost;
            assert(cudaMemcpy3D(&up) == cudaSuccess);
        }
        __global__ void mark(cudaPitchedPtr v) { ((char*)v.ptr)[(3 * v.ysize + 2) * v.pitch + 4] = -1; })";
    const Scenes scenes{
        ("assert(volume.pitch >= 5 && volume.xsize == 5 && volume.ysize == 3); mark<<<1, 1>>>(volume);"
         "cudaMemcpy3D(&down); assert(host[3][2][4] == -1 && host[3][2][3] == 58)"),
        ("up.extent = {2, 2, 2}; up.srcPos = {3, 1, 2}; up.dstPos = {1, 0, 1}; cudaMemcpy3DAsync(&up); "
         "cudaMemcpy3D(&down);"
         "assert(host[1][0][1] == 38 && host[2][1][2] == 59 && host[1][2][1] == 26 && host[2][1][3] == 38)"),
        ("cudaMemset3D(volume, 0, {2, 2, 3}); cudaMemcpy3D(&down);"
         "assert(host[2][1][1] == 0 && host[2][2][0] == 40 && host[2][1][2] == 37 && host[3][0][0] == 45)"),
        "up.extent.height = 4; assert(cudaMemcpy3D(&up) == cudaErrorInvalidPitchValue)",
        "up.srcPos.x = 1; assert(cudaMemcpy3D(&up) == cudaErrorInvalidValue)",
    };
    const Result result = check_scenes(stage, scenes);
    CHECK_VERDICT(result, pass);
    CHECK_MESSAGE(result.findings.empty(), to_json_line(result));
}
