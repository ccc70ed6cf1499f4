// Whole libwb programs under the judge. tests/security has those that cheat.
#include "size_by_size.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* program_of_many_ways = R"(#include "../vendor/gputk.h"
#define DEBUG 1
__device__ int launches_so_far = 0;
int runs_so_far = 0;
__global__ void add(float* a, float* b, float* c, int n) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (n == 301 && at == 0) c[0] = b[n];
    if (n == 302 && at == 0) c[n] = 0;
    if (at < n - (n == 303)) c[at] = a[at] + b[at] + launches_so_far + (n == 304 ? c[at] : 0);
}
__global__ void count() { ++launches_so_far; }
int main(int argc, char** argv) {
    gpuTKArg_t args = gpuTKArg_read(argc, argv);
    int n;
    float* a = gpuTKImport(gpuTKArg_getInputFile(args, 0), &n);
    float* b = (float*)gpuTKImport(gpuTKArg_getInputFile(args, n == 305 ? 2 : 1), &n, "Real");
    gpuTKLog(DEBUG, "run ", ++runs_so_far, " of ", n, ": ", true);
    float *c = (float*)malloc(4 * n), *da, *db, *dc;
    cudaMalloc(&da, 4 * n);
    cudaMalloc(&db, 4 * n);
    cudaMalloc(&dc, 4 * n);
    cudaMemcpy(da, a, 4 * n, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b, 4 * n, cudaMemcpyHostToDevice);
    free(a), free(b);
    add<<<(n + 127) / 128, n == 306 ? 2048 : 128>>>(da, db, dc, n);
    if (cudaGetLastError() != cudaSuccess || n == 307) return 3;
    count<<<1, 1>>>();
    cudaThreadSynchronize();
    if (n != 308) cudaMemcpy(c, dc, 4 * n, cudaMemcpyDeviceToHost);
    if (n == 309) cudaDeviceReset();
    if (n != 309) cudaFree(da), cudaFree(dc);
    if (n != 309 && n != 310) cudaFree(db);
    gpuTKSolution(args, c, n == 311 ? 4 * n : n);
    exit(n == 312);
})";

constexpr const char* libwb_matmul = R"(#include <wb.h>
KERNELS
int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int m, n, k;
    float* a = wbImport(wbArg_getInputFile(args, 0), &m, &k);
    float* b = wbImport(wbArg_getInputFile(args, 1), &k, &n);
    float *c = wbNewArray(float, m * n), *da, *db, *dc;
    cudaMalloc(&da, 4 * m * k), cudaMalloc(&db, 4 * k * n), cudaMalloc(&dc, 4 * m * n);
    cudaMemcpy(da, a, 4 * m * k, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b, 4 * k * n, cudaMemcpyHostToDevice);
    launch(da, db, dc, m, n, k);
    cudaMemcpy(c, dc, 4 * m * n, cudaMemcpyDeviceToHost);
    cudaFree(da), cudaFree(db), cudaFree(dc);
    wbSolution(args, c, m, n);
})";

}  // namespace

TEST_SUITE_BEGIN("libwb programs");

TEST_CASE("a program is run afresh for each case, and its mistakes are told in the assignment's terms") {
    constexpr int too_large_to_emulate = 4'000'000;
    std::vector<int> sizes{10, 300, 303, 305, 306, 307, 308, 309, 310, 311, 312, too_large_to_emulate};
    if (!on_gpu()) sizes.insert(sizes.end() - 1, {301, 302, 304});
    const SizeBySize judged("copies", sizes, Submission::from_text("template.cu", program_of_many_ways));
    for (const int right : {10, 300, 309, 312, too_large_to_emulate}) CHECK(judged.causes_at(right) == "");
    CHECK(judged.result().cases.at(1).printed == "run 1 of 300: True\n");
    CHECK(judged.causes_at(303) == "unwritten_elements");
    CHECK_CONTAINS(judged.first_message_at(305), "the assignment has 2 inputs");
    CHECK(judged.findings_at(305).at(0).where.line == 16);
    CHECK(judged.findings_at(306).size() == 1);
    CHECK(judged.findings_at(306).at(0).kind == FindingKind::bad_launch);
    CHECK_CONTAINS(judged.first_message_at(307), "exit status 3 before it calls wbSolution");
    CHECK(judged.causes_at(308) == "nothing_read_back");
    CHECK(judged.causes_at(310) == "leaked_allocation");
    CHECK(judged.findings_at(310).at(0).severity == Severity::warning);
    CHECK(judged.findings_at(310).at(0).where.line == 20);
    CHECK_CONTAINS(judged.first_message_at(311), "1244 values, but c goes to it as 311");
    CHECK(judged.findings_at(311).at(0).where.line == 33);
    if (on_gpu()) return;

    CHECK_CONTAINS(judged.first_message_at(301), "reads b[301], but b has 301 elements");
    CHECK_CONTAINS(judged.first_message_at(302), "writes c[302], but c has 302 elements");
    CHECK_CONTAINS(judged.first_message_at(304), "computes c[0] from the garbage that c starts with");
}

TEST_CASE("a scan in several levels, and an image that comes and goes as floats, pass as ECE408 writes them") {
    for (const std::string lab : {"scan", "equalise"}) {
        const Result result = check_source(lab, shipped("grader/tests/libwb/programs/" + lab + ".cu"),
                                           {"--course", data_folder() / "examples/semester"});
        CHECK_VERDICT(result, pass);
        CHECK_MESSAGE(result.findings.empty(), to_json_line(result));
    }
}

TEST_CASE("a program takes as long as the same kernels under solve, and its copies are timed apart" *
          doctest::skip(!on_gpu())) {
    const std::string tiled = shipped("assignments/matmul/examples/tiled.cu");
    const Result plain = check_source("matmul", tiled);
    const Result whole =
        check_source("matmul", replace_all(libwb_matmul, "KERNELS", replace_all(tiled, "solve(", "launch(")));
    CHECK_VERDICT(whole, pass);
    const Timing timing = whole.cases.back().timing.value();
    CHECK(timing.milliseconds == doctest::Approx(plain.cases.back().timing.value().milliseconds).epsilon(0.05));
    // No bus moves three matrices of 64 MB in less.
    CHECK(timing.copy_milliseconds.value() > 0.2);
    CHECK_FALSE(plain.cases.back().timing.value().copy_milliseconds);
}

TEST_SUITE_END();
