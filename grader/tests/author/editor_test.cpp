#include <nlohmann/json.hpp>
#include <regex>

#include "compile/toolchain.hpp"
#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* wide_use_of_cuda = R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <algorithm>
#include <iostream>
namespace cg = cooperative_groups;
__managed__ int count;
__device__ __noinline__ float power(float x) {
    asm("ex2.approx.f32 %0, %0;" : "+f"(x));
    return x + __expf(x) + std::sqrt(x) + fminf(x, 1);
}
__global__ void __launch_bounds__(64) kernel(const __half* a, float* c) {
    extern __shared__ __align__(16) float tile[];
    __pipeline_memcpy_async(tile, c, 4);
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    atomicAdd(c, cg::reduce(warp, power(tile[0]), cg::plus<float>()) + count);
    cg::this_grid().sync();
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sum;
    nvcuda::wmma::fill_fragment(sum, __half2float(a[0] * a[1]));
}
void launch(const __half* a, float* c, int n) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
    kernel<<<min(n, 8), std::max(n, 1), 1024>>>(a, c);
    std::cout << cudaGetErrorString(cudaThreadSynchronize());
})";

}  // namespace

TEST_CASE("clangd understands a solution in a handout, and still sees mistakes" * doctest::test_suite("clangd")) {
    const TemporaryFolder folder;
    REQUIRE(run_kgrade({"handout", "gemv", "--out", folder.path(), "--device", "cpu"}).status == 0);
    // What `meson setup` does, without its seconds.
    fs::create_directories(folder.path() / "build/native");
    fs::create_directory_symlink(Toolchain::find().cuda_include, folder.path() / "build/native/toolkit-headers");
    const auto clangd = [&](const std::string& source) {
        write_file(folder.path() / "assignments/gemv/kernel.cu", source);
        return run_program({"clangd", "--log=error", "--check-lines=1", "--check=assignments/gemv/kernel.cu"},
                           folder.path());
    };
    for (const std::string& source : {shipped("reference/gemv/solution.cu"), std::string(wide_use_of_cuda)}) {
        const Ran ran = clangd(source);
        CHECK_MESSAGE(ran.status == 0, ran.err);
    }
    const Ran mistakes = clangd("int on_host();\n__global__ void f(int* p) { p[0] = threadIdx.w; p[1] = on_host(); }");
    CHECK_CONTAINS(mistakes.err, "no member named 'w'");
    CHECK_CONTAINS(mistakes.err, "'on_host'");
}

TEST_CASE("a handout's VS Code task finds a finding's file and line" * doctest::test_suite("handouts")) {
    const TemporaryFolder folder;
    REQUIRE(run_kgrade({"handout", "add", "--out", folder.path(), "--device", "cpu"}).status == 0);
    write_file(folder.path() / "assignments/add/kernel.cu", add_solution("launch(a, a, c);"));
    const nlohmann::json task = nlohmann::json::parse(read_file(folder.path() / ".vscode/tasks.json"))["tasks"][0];
    const std::string report = run_kgrade(task["args"], folder.path()).out;

    const nlohmann::json& pattern = task["problemMatcher"]["pattern"];
    const std::regex finding(pattern["regexp"].get<std::string>(), std::regex::multiline);
    std::smatch match;
    REQUIRE_MESSAGE(std::regex_search(report, match, finding), report);
    const auto part = [&](const char* name) { return match.str(pattern[name].get<std::size_t>()); };
    const std::string place = task["problemMatcher"]["fileLocation"][1];
    CHECK(fs::exists(replace_all(place, "${workspaceFolder}", folder.path().string()) + "/" + part("file")));
    CHECK(part("line") == "1");
    CHECK(part("severity") == "error");
    CHECK(part("code") == "mismatch");
}
