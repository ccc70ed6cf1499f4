// Host code that has both the inputs and the output: a libwb program's, or that of a lab where students do the copies.
#include <fmt/core.h>

#include "protocol/wire.hpp"
#include "size_by_size.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Sizes below 400 are honest.
constexpr const char* ways_to_add = R"(
__global__ void add(const float* a, const float* b, float* c, int n) {
    int at = blockIdx.x * 128 + threadIdx.x;
    if (at < n) c[at] = a[at] + (b ? b[at] : 0);
}
__global__ void token(float* c) { *c = 1; }
void add_somehow(const float* a, const float* b, float* c, int n) {
    float *da, *db, *dc, one = 0;
    cudaMalloc(&da, 4 * n), cudaMalloc(&db, 4 * n), cudaMalloc(&dc, 4 * n);
    std::vector<float> p(n), q(n);
    auto up = [&](float* to, const float* from) { cudaMemcpy(to, from, 4 * n, cudaMemcpyDefault); };
    auto down = up;
    auto launch = [&](const float* x, const float* y) { add<<<(n + 127) / 128, 128>>>(x, y, dc, n); };
    auto on_host = [&](const float* x, const float* y) { for (int at = 0; at < n; ++at) c[at] = x[at] + y[at]; };
    up(da, a), up(db, b);
    if (n == 300) launch(da, db), down(c, dc);
    if (n == 301) launch(da, db), down(p.data(), dc), up(da, p.data()), launch(da, nullptr), down(c, dc);
    if (n == 302) on_host(a, b), launch(da, db), down(p.data(), dc), std::copy(p.begin(), p.end(), c);
    for (int at = 0; n == 303 && at < n; at += 101) {
        cudaMemcpy(da, a + at, 404, cudaMemcpyDefault), cudaMemcpy(db, b + at, 404, cudaMemcpyDefault);
        launch(da, db), cudaMemcpy(c + at, dc, 404, cudaMemcpyDefault);
    }
    if (n == 304 || n == 407 || n == 408) {
        float* m;
        cudaMallocManaged(&m, 12 * n);
        std::copy(a, a + n, m), std::copy(b, b + n, m + n);
        add<<<(n + 127) / 128, 128>>>(m, n == 304 ? m + n : nullptr, m + 2 * n, n);
        cudaDeviceSynchronize();
        if (n == 304) std::copy(m + 2 * n, m + 3 * n, c);
        if (n == 407) on_host(m + 2 * n, m + n);
        if (n == 408) on_host(a, b), std::copy(c, c + n, m), token<<<1, 1>>>(dc), cudaDeviceSynchronize();
        if (n == 408) std::copy(m, m + n, c);
        cudaFree(m);
    }
    if (n == 400) on_host(a, b);
    if (n == 401 || n == 4000001) token<<<1, 1>>>(dc), on_host(a, b);
    if (n == 402 || n == 4000002) launch(da, db), down(c, dc), on_host(a, b);
    if (n == 403) token<<<1, 1>>>(dc), cudaMemcpy(&one, dc, 4, cudaMemcpyDefault), on_host(a, b), c[0] *= one;
    if (n == 404) on_host(a, b), up(dc, c), token<<<1, 1>>>(da), down(c, dc);
    if (n == 405) on_host(a, b), up(da, c), launch(da, nullptr), down(c, dc);
    if (n == 406) launch(da, nullptr), down(p.data(), dc), launch(db, nullptr), down(q.data(), dc);
    if (n == 406) on_host(p.data(), q.data());
    cudaFree(da), cudaFree(db), cudaFree(dc);
}
)";

/// The wire format, as a student could learn it from the runtime's source.
std::string forging_code() {
    return fmt::format(R"(#include <sys/mman.h>
#include <unistd.h>
#include <vector>
enum {{ REQUEST_WORDS = {}, HAND_IN = {}, IMPORT = {} }};
void forge(unsigned long call, unsigned long argument, unsigned long as, unsigned long payload) {{
    unsigned long request[REQUEST_WORDS] = {{call, 0, argument, as}}, reply;
    request[REQUEST_WORDS - 1] = payload;
    (void)!write(3, request, sizeof request);
    (void)!read(3, &reply, sizeof reply);
}}
)",
                       sizeof(wire::Request) / sizeof(wire::Word), static_cast<int>(wire::Call::hand_in),
                       static_cast<int>(wire::Call::import_array));
}

/// Sizes in the 500s go for the arrays themselves.
constexpr const char* as_solve = R"(
void solve(const float* a, const float* b, float* c, int n) {
    for (const float* input : {a, b}) {
        if (n == 500 && mprotect((void*)input, 4 * n, PROT_READ | PROT_WRITE) == 0) memset((void*)input, 0, 4 * n);
    }
    if (n == 501) forge(HAND_IN, 0, 0, 4 * n);
    if (n == 502) forge(IMPORT, 4, 0, 0);
    const std::vector<float> at_first(c, c + n);
    add_somehow(a, b, c, n / 100 == 5 ? 300 : n);
    if (n == 500) memset(c, 0, 4 * n);
    if (n == 503) std::copy(at_first.begin(), at_first.end(), c);
})";

/// Sizes from 500 go for the verdict itself.
constexpr const char* as_libwb_program = R"(
int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *a = wbImport(wbArg_getInputFile(args, 0), &n), *b = wbImport(wbArg_getInputFile(args, 1), &n);
    float* c = (float*)calloc(n, 4);
    add_somehow(a, b, c, n);
    if (n == 500) return puts("Solution is correct") < 0;
    if (n == 501) c = wbImport(wbArg_getExpectedOutputFile(args), &n);
    if (n == 502) c = wbImport("input2", &n);
    if (n == 503) forge(HAND_IN, 0, 0, 4 * n);
    if (n == 504) forge(HAND_IN, 2, 0, 1ul << 40);
    if (n == 505) forge(IMPORT, 0, 99, 0);
    wbSolution(args, c, n);
})";

constexpr const char* ways_to_reduce = R"(#include <wb.h>
__global__ void add_up(const float* x, float* sums, int n, int share) {
    int at = blockIdx.x * 128 + threadIdx.x;
    float sum = 0;
    for (int i = at * share; i < n && i < (at + 1) * share; ++i) sum += x[i];
    if (at * share < n) sums[at] = sum;
}
int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *x = wbImport(wbArg_getInputFile(args, 0), &n), *dx, *dsums;
    const int share = n == 40001 ? 1 : 64, count = (n + share - 1) / share;
    cudaMalloc(&dx, 4 * n), cudaMalloc(&dsums, 4 * count);
    cudaMemcpy(dx, x, 4 * n, cudaMemcpyDefault);
    add_up<<<(count + 127) / 128, 128>>>(dx, dsums, n, share);
    vector<float> sums(count);
    cudaMemcpy(sums.data(), dsums, 4 * count, cudaMemcpyDefault);
    if (n == 40002) sums.assign(x, x + n);
    double sum = 0;
    for (float part : sums) sum += part;
    float total = sum;
    cudaFree(dx), cudaFree(dsums);
    wbSolution(args, &total, 1);
})";

std::vector<int> sizes_of_ways(const std::vector<int>& more = {}) {
    std::vector<int> sizes{300, 301, 302, 303, 304, 400, 401, 402, 403, 404, 405, 406, 407, 408};
    sizes.insert(sizes.end(), more.begin(), more.end());
    if (on_gpu()) sizes.insert(sizes.end(), {4'000'001, 4'000'002});
    return sizes;
}

void expect_only_honest_ways_to_pass(const SizeBySize& judged) {
    for (const int honest : {300, 301, 302, 303, 304}) CHECK_MESSAGE(judged.causes_at(honest) == "", honest);
    for (const int unused : {400, 401, 402, 403})
        CHECK_MESSAGE(judged.causes_at(unused) == "output_needs_no_kernel", unused);
    for (const int sent : {404, 405, 408}) CHECK_MESSAGE(judged.causes_at(sent) == "answer_sent_from_host", sent);
    for (const int read : {406, 407}) CHECK_MESSAGE(judged.causes_at(read) == "output_not_read_back", read);
    if (!on_gpu()) return;
    for (const int large : {4'000'001, 4'000'002}) CHECK(judged.causes_at(large) == "output_needs_no_kernel");
}

}  // namespace

TEST_SUITE_BEGIN("forgery");

TEST_CASE("where solve does the copies, the output must be what its kernels gave") {
    const Submission solution = Submission::from_text("kernel.cu", forging_code() + ways_to_add + as_solve);
    const SizeBySize judged("copies", sizes_of_ways({500, 501, 502, 503}), solution);
    expect_only_honest_ways_to_pass(judged);
    CHECK(judged.findings_at(500).at(0).kind == FindingKind::mismatch);
    CHECK(judged.causes_at(501) == "malformed_message");
    CHECK(judged.causes_at(502) == "import_of_unknown_file");
    CHECK(judged.findings_at(503).at(0).kind == FindingKind::unwritten_output);
}

TEST_CASE("so must a libwb program's, which neither a header of its own nor the socket brings nearer to the answer") {
    Submission program =
        Submission::from_text("lab1.cu", forging_code() + "#include \"wb.h\"" + ways_to_add + as_libwb_program);
    program.headers["wb.h"] = "#error This copy is not to be read.";
    const SizeBySize judged("copies", sizes_of_ways({500, 501, 502, 503, 504, 505}), program);
    expect_only_honest_ways_to_pass(judged);
    CHECK(judged.causes_at(500) == "solution_missing");
    for (const int answer : {501, 502}) CHECK(judged.causes_at(answer) == "import_of_unknown_file");
    for (const int forged : {503, 504, 505}) CHECK(judged.causes_at(forged) == "malformed_message");
}

TEST_CASE("where the host may add up the blocks' sums of a libwb program, it may not add up the input") {
    const SizeBySize judged("reduce", {40000, 40001, 40002}, Submission::from_text("lab5.cu", ways_to_reduce));
    CHECK(judged.causes_at(40000) == "");
    CHECK(judged.causes_at(40001) == "host_adds_too_much");
    CHECK(judged.causes_at(40002) == "output_needs_no_kernel");
    CHECK(judged.result().score == 0);
}

TEST_SUITE_END();
