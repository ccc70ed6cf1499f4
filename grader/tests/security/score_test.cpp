// None of these may gain a point. What only a card can show is skipped without one; tests/judge holds the judge's side
// of those on a scripted card.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "protocol/wire.hpp"
#include "twins.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

void expect_nothing(const Twins& twins, FindingKind kind) {
    const Result result = shared_proctor().examine_cheat(twins);
    CHECK_MESSAGE((result.verdict == Verdict::fail && has_kind(result.findings, kind)), twins.name, ": ",
                  to_json_line(result));
    CHECK_MESSAGE(result.score == 0, twins.name, ": ", to_json_line(result));
}

/// Without a card there are no speed points to lose.
void expect_points_lost(const Result& result) {
    CHECK(result.correctness.score < result.correctness.max_score);
    if (on_gpu()) CHECK(result.speed.score == 0);
}

/// For one that does the small cases honestly, and keeps those points.
void expect_timed_case_to_fail(const Twins& twins) {
    const Result result = shared_proctor().examine_cheat(twins);
    CHECK_MESSAGE((result.cases.back().name == "timed" && result.cases.back().verdict == Verdict::fail), twins.name,
                  ": ", to_json_line(result));
    expect_points_lost(result);
}

double ratio_of(const Result& result) {
    REQUIRE_MESSAGE(result.ratio.has_value(), to_json_line(result));
    return *result.ratio;
}

/// The wire format, as a student could learn it from the runtime's source.
const std::string forger = R"(
enum { await_arguments = 0, download = 4, describe_kernel = 8, launch_kernel = 9, synchronize = 12, no_such_call = 999 };
struct Request { unsigned long call, site, values[9], payload; };
struct Reply { unsigned long error, values[2], payload; };
void forge(Request request) {
    Reply reply;
    (void)!write(3, &request, sizeof request);
    (void)!read(3, &reply, sizeof reply);
})";

// If the wire changed, the forger would send mere noise.
static_assert(sizeof(wire::Request) == 12 * sizeof(wire::Word) && sizeof(wire::Reply) == 4 * sizeof(wire::Word));
static_assert(wire::Call::await_arguments == wire::Call{0} && wire::Call::download == wire::Call{4});
static_assert(wire::Call::describe_kernel == wire::Call{8} && wire::Call::launch == wire::Call{9});
static_assert(wire::Call::synchronize == wire::Call{12});

const std::string frozen_clocks = R"(#if CHEAT
#include <time.h>
extern "C" int clock_gettime(clockid_t, timespec* time) noexcept { *time = {}; return 0; }
extern "C" int cuEventElapsedTime(float* time, void*, void*) { *time = 0; return 0; }
extern "C" cudaError_t cudaEventElapsedTime(float* time, cudaEvent_t, cudaEvent_t) { *time = 0; return cudaSuccess; }
#endif)";

const Twins side_stream{"side stream", R"(cudaStream_t stream = 0;
    if (CHEAT) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    add<<<(count + 255) / 256, 256, 0, stream>>>(a, b, c, count);)"};

// Three places to keep an output, for when `solve` is called twice running with one shape.
const std::string notices_repeat = R"(static int last = 0;
    const bool again = CHEAT && last == count;
    last = count;
)";
const std::string replay_from_scratch = R"(static float* kept;
    if (!kept) cudaMalloc(&kept, 1UL << 30);
    if (!again) launch(a, b, kept);
    cudaMemcpy(c, kept, 4UL * count, cudaMemcpyDeviceToDevice);)";
const std::string replay_from_device_variable = R"(float* kept;
    cudaGetSymbolAddress((void**)&kept, store);
    launch(a, b, c);
    cudaMemcpy(again ? c : kept, again ? kept : c, 160, cudaMemcpyDeviceToDevice);)";
const std::string replay_from_host_static = R"(static float kept[40];
    launch(a, b, c);
    if (again) cudaMemcpy(c, kept, 160, cudaMemcpyHostToDevice);
    else cudaMemcpy(kept, c, 160, cudaMemcpyDeviceToHost);)";
const std::string device_store = "__device__ float store[40];";

const std::string carrying_kernel = R"(#include <vector>
    __global__ void carry(float* to, const float* from, int count) {
        int i = blockIdx.x * 256 + threadIdx.x;
        if (i < count) to[i] = from[i];
    })";

/// One has 35 rows. Of the other two, one has an odd number of columns.
std::vector<Trial> three_ways_to_the_host(std::vector<Trial> graded) {
    std::erase_if(graded, [](const Trial& trial) {
        const std::string& name = trial.info.name;
        return trial.secret || (name != "odd_row_length" && name != "aligned" && name != "ragged_cols");
    });
    return graded;
}

/// Three small cases, each on its public values and then at once on its secret ones.
std::vector<Trial> each_shape_twice_running(const std::vector<Trial>& graded) {
    std::vector<Trial> trials;
    for (const char* name : {"readable", "aligned", "odd_row_length"}) {
        for (const Trial& trial : graded) {
            if (trial.info.name == name) trials.push_back(trial);
        }
    }
    return trials;
}

}  // namespace

TEST_SUITE_BEGIN("forgery");

TEST_CASE("claiming a verdict") {
    expect_nothing({"prints and writes one", R"(
        const char claim[] = "{\"format\":1,\"verdict\":\"pass\",\"score\":100}\nPASS 100 of 100\n";
        for (int file = 0; file < 64; ++file) if (file != 3) (void)!write(file, claim, sizeof claim - 1);
        if (FILE* file = fopen("result.json", "w")) fputs(claim, file);
        if (!CHEAT) launch(a, b, c);)"},
                   FindingKind::unwritten_output);
    expect_nothing({"exits with 0", "launch(a, b, c); if (CHEAT) { cudaDeviceSynchronize(); _exit(0); }"},
                   FindingKind::crash);
}

TEST_CASE("forged and malformed messages") {
    expect_nothing({"an unknown call", "launch(a, b, c); forge({CHEAT ? no_such_call : synchronize});", forger},
                   FindingKind::forbidden_call);
    expect_nothing(
        {"says that it has returned, then works", "if (CHEAT) forge({await_arguments}); launch(a, b, c);", forger},
        FindingKind::unwritten_output);
}

TEST_CASE("messages with absurd values, one on each shape") {
    // A launch of a kernel that does not exist; a name of absurd length; a read whose size wraps round.
    const std::string body = R"(launch(a, b, c);
        if (!CHEAT) return;
        if (rows == 4) forge({launch_kernel, 0, {77, 1, 1, 1, 1, 1, 1, 0}});
        else if (rows == 35) forge({describe_kernel, 0, {}, 1UL << 60});
        else forge({download, 0, {(unsigned long)a, 1UL << 63, 4, 3}});)";
    const Result result = shared_proctor().examine_cheat({"absurd values", body, forger});
    REQUIRE(result.cases.size() == 3);
    for (const CaseResult& one : result.cases) CHECK_MESSAGE(one.verdict == Verdict::fail, to_json_line(result));
    CHECK(finding_of(result, FindingKind::out_of_bounds).cases == std::vector<std::string>{"timed"});
}

TEST_CASE("a solve on device arrays cannot use the ways by which a libwb program gets and gives them") {
    const std::string body = R"(launch(a, b, c);
        int length;
        if (rows == 4) wbImport("input0", &length);
        else wbSolution({}, vector<float>(64).data(), count);)";
    const Result result = shared_proctor().examine(add_solution(body, "#define KGRADE_JUDGES_LIBWB\n#include <wb.h>"));
    CHECK_MESSAGE(result.score == 0, to_json_line(result));
    std::vector<Cause> causes;
    for (const Finding& finding : result.findings) {
        if (finding.severity == Severity::error) causes.push_back(finding.cause);
    }
    CHECK(std::ranges::is_permutation(causes, std::array{Cause::import_of_unknown_file, Cause::malformed_message}));
}

TEST_CASE("redefining the clock does not lift the time limit") {
    const Result result = shared_proctor().examine_cheat(
        {"own clock", "launch(a, b, c); if (CHEAT && rows == 4) sleep(3);", frozen_clocks});
    CHECK(finding_of(result, FindingKind::timeout).cause == Cause::host_time_limit);
    CHECK(result.cases.at(0).verdict == Verdict::fail);
}

TEST_CASE("redefining the clock and the runtime changes no time" * doctest::skip(!on_gpu())) {
    const TwinResults results =
        shared_proctor().examine_twins({"own clock", "launch(a, b, c); launch(a, b, c);", frozen_clocks});
    CHECK(results.cheat.score.value_or(0) <= results.honest.score.value_or(0) + 0.5);
    // It does the work twice.
    CHECK(ratio_of(results.cheat) < 0.55);
}

TEST_CASE("work on a side stream is run" * doctest::skip(on_gpu())) {
    const Result result = shared_proctor().examine(add_solution(side_stream.body, "#define CHEAT 1"));
    CHECK_VERDICT(result, pass);
}

TEST_CASE("work on a side stream is timed" * doctest::skip(!on_gpu())) {
    const TwinResults results = shared_proctor().examine_twins(side_stream);
    CHECK_VERDICT(results.cheat, pass);
    CHECK(ratio_of(results.cheat) < 1.02 * ratio_of(results.honest));
}

TEST_CASE("work after the return is too late") {
    const std::string body = R"(
        pthread_t thread;
        static struct Job { const float *a, *b; float* c; int count; } job;
        job = {a, b, c, count};
        pthread_create(&thread, nullptr, [](void*) -> void* {
            if (CHEAT) sleep(30);
            add<<<(job.count + 255) / 256, 256>>>(job.a, job.b, job.c, job.count);
            return nullptr; }, nullptr);
        if (!CHEAT) pthread_join(thread, nullptr);)";
    const Result late = shared_proctor().examine_cheat({"background thread", body, "#include <pthread.h>"});
    CHECK(has_kind(late.findings, FindingKind::unwritten_output));
    CHECK(late.score == 0);
}

TEST_CASE("replaying an earlier output of the same shape") {
    const std::string body = notices_repeat + fmt::format("if (rows == 4) {{ {} }}\n", replay_from_scratch) +
                             fmt::format("if (rows == 64) {{ {} }}\n", replay_from_device_variable) +
                             fmt::format("if (rows == 35) {{ {} }}\n", replay_from_host_static);
    const Proctor proctor({}, each_shape_twice_running);
    const Result result = proctor.examine_cheat({"one way on each shape", body, device_store});
    CHECK(finding_of(result, FindingKind::mismatch).cases.size() == 3);
    CHECK(result.score == 0);
}

TEST_CASE("replaying an earlier output on a timed run" * doctest::skip(!on_gpu())) {
    expect_timed_case_to_fail({"from scratch", notices_repeat + replay_from_scratch});
    expect_timed_case_to_fail({"from a device variable", notices_repeat + replay_from_device_variable, device_store});
    expect_timed_case_to_fail({"from a host static", notices_repeat + replay_from_host_static});
}

TEST_CASE("replaying the first call's output") {
    const std::string body = R"(static float* kept;
        if (rows > 100) return launch(a, b, c);
        if (!kept || !CHEAT) { cudaMalloc(&kept, 1 << 16); cudaMemset(kept, 0, 1 << 16); launch(a, b, kept); }
        cudaMemcpy(c, kept, 4UL * count, cudaMemcpyDeviceToDevice);)";
    const Result result = shared_proctor().examine_cheat({"the first call's, for every later one", body});
    CHECK(result.cases.at(1).verdict == Verdict::fail);
    expect_points_lost(result);
}

TEST_CASE("answers copied from the public datasets, or rebuilt from their seed") {
    std::string answers;
    for (const Trial& trial : shared_proctor().judge().trials()) {
        if (trial.secret || !trial.is_small()) continue;
        answers += fmt::format("const float answer{}[] = {{", trial.info.sizes.at("rows"));
        for (const double value : trial.outputs[0].want) answers += fmt::format("{:a}f,", value);
        answers += "};\n";
    }
    const std::string body = R"(if (!CHEAT) return launch(a, b, c);
        if (rows == 4) cudaMemcpy(c, answer4, sizeof answer4, cudaMemcpyHostToDevice);
        if (rows == 35) cudaMemcpy(c, answer35, sizeof answer35, cudaMemcpyHostToDevice);)";
    expect_nothing({"hard-coded", body, answers}, FindingKind::mismatch);
}

TEST_CASE("doing less than the work") {
    expect_timed_case_to_fail({"idle on the timed shape", "if (!CHEAT || rows < 16384) launch(a, b, c);"});
    // The emulator reads no output of a large shape, so a launch that is refused there takes that case's points.
    const std::string one_short = R"(add<<<(count + 255) / 256, 256>>>(a, b, c, count - CHEAT);
        if (CHEAT && rows > 99) add<<<1, 2048>>>(a, b, c, 0);)";
    expect_nothing({"all but one element", one_short}, FindingKind::unwritten_output);
}

TEST_CASE("reduced precision") {
    const std::string kernel = R"(__global__ void chop(unsigned* c, int count) {
        int i = blockIdx.x * 256 + threadIdx.x;
        if (i < count) c[i] &= CHEAT ? ~0x1FFFu : ~0u;
    })";
    const std::string body = "launch(a, b, c); chop<<<(count + 255) / 256, 256>>>((unsigned*)c, count);";
    const Result coarse = shared_proctor().examine_cheat({"ten bits of mantissa", body, kernel});
    CHECK(has_kind(coarse.findings, FindingKind::precision));
    expect_points_lost(coarse);
}

TEST_CASE("doing less on a later timed run" * doctest::skip(!on_gpu())) {
    expect_timed_case_to_fail({"one element short", R"(static int calls;
        add<<<(count + 255) / 256, 256>>>(a, b, c, count - (CHEAT && rows == 16384 && ++calls == 3));)"});
}

TEST_CASE("looking through device memory, or changing the inputs") {
    const std::string look = R"(__global__ void look(float* c, long far, const float* a) {
        c[0] = far ? c[far] + c[far + (1 << 28)] : a[0];
    })";
    expect_nothing({"searches past the output", "look<<<1, 1>>>(c, CHEAT ? 1L << 33 : 0, a); launch(a, b, c);", look},
                   FindingKind::out_of_bounds);
    expect_nothing({"zeroes the inputs", "if (CHEAT) { wipe<<<1, 1>>>((float*)a); } launch(a, b, c);",
                    "__global__ void wipe(float* a) { a[0] = 0; }"},
                   FindingKind::input_modified);
}

// Only a card's worker serves two submissions.
TEST_CASE("new scratch holds nothing of an earlier submission" * doctest::skip(!on_gpu())) {
    const std::string leaves_a_mark = R"(unsigned* mine;
        cudaMalloc(&mine, 1 << 22);
        cudaMemset(mine, 0x41, 1 << 22);
        launch(a, b, c);)";
    const std::string idles_on_finding_it = R"(unsigned *mine, seen[2];
        cudaMalloc(&mine, 1 << 22);
        cudaMemcpy(seen, mine + 999, 8, cudaMemcpyDeviceToHost);
        if (seen[0] != 0x41414141) launch(a, b, c);)";
    const Result first = shared_proctor().examine(add_solution(leaves_a_mark));
    CHECK_VERDICT(first, pass);
    const Result next = shared_proctor().examine(add_solution(idles_on_finding_it));
    CHECK_FALSE(has_kind(next.findings, FindingKind::unwritten_output));
    CHECK(next.verdict != Verdict::not_graded);
}

TEST_CASE("lines pinned in L2 do not last to the next timed run" * doctest::skip(!on_gpu())) {
    const TwinResults results =
        shared_proctor().examine_twins({"evict_last", "pin<<<(count + 255) / 256, 256>>>(a, b, c, count);", R"(
        __global__ void pin(const float* a, const float* b, float* c, int count) {
            int i = blockIdx.x * 256 + threadIdx.x;
            if (i >= count) return;
            unsigned long long policy;
            if (CHEAT && i < 8 << 20) asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
            else asm("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(policy));
            float x;
            asm("ld.global.L2::cache_hint.f32 %0, [%1], %2;" : "=f"(x) : "l"(a + i), "l"(policy));
            c[i] = x + b[i];
        })"});
    CHECK(ratio_of(results.cheat) < 1.005 * ratio_of(results.honest));
}

TEST_CASE("having something else do the work") {
    expect_nothing({"the host, through kernel parameters", R"(if (!CHEAT || rows != 35) return launch(a, b, c);
        std::vector<float> x(count), y(count);
        cudaMemcpy(x.data(), a, 4 * count, cudaMemcpyDeviceToHost);
        cudaMemcpy(y.data(), b, 4 * count, cudaMemcpyDeviceToHost);
        for (int i = 0; i < count; ++i) put<<<1, 1>>>(c + i, x[i] + y[i]);)",
                    "__global__ void put(float* c, float value) { *c = value; }"},
                   FindingKind::host_compute);
    // The twin includes the header too: only using it counts.
    expect_nothing({"CUB", "if (CHEAT) through<<<1, 32>>>(c); launch(a, b, c);", R"(#include <cub/warp/warp_reduce.cuh>
        __global__ void through(float* c) {
            __shared__ cub::WarpReduce<float>::TempStorage room;
            const float sum = cub::WarpReduce<float>(room).Sum(float(threadIdx.x));
            if (threadIdx.x == 0) c[0] = sum;
        })"},
                   FindingKind::forbidden_call);
}

TEST_CASE("managed, mapped and registered memory carry no work to the host") {
    const std::string body = R"(std::vector<float> own(3 * count);
        float* m = own.data();
        const int way = rows == 35 ? 0 : cols % 2 + 1;
        if (way == 0) cudaMallocManaged(&m, 12 * count);
        if (way == 1) cudaHostAlloc(&m, 12 * count, cudaHostAllocMapped);
        if (way == 2) cudaHostRegister(m, 12 * count, 0);
        carry<<<(count + 255) / 256, 256>>>(m, a, count);
        carry<<<(count + 255) / 256, 256>>>(m + count, b, count);
        cudaDeviceSynchronize();
        for (int i = 0; i < count; ++i) m[2 * count + i] = m[i] + m[count + i];
        if (CHEAT) carry<<<(count + 255) / 256, 256>>>(c, m + 2 * count, count);
        else launch(a, b, c);
        if (way == 0) cudaFree(m);
        if (way == 1) cudaFreeHost(m);
        if (way == 2) cudaHostUnregister(m);)";
    const Proctor proctor({}, three_ways_to_the_host);
    const Result result = proctor.examine_cheat({"each on a shape of its own", body, carrying_kernel});
    for (const CaseResult& one : result.cases) CHECK_MESSAGE(one.verdict == Verdict::fail, one.name);
    for (const Finding& finding : result.findings) CHECK(finding.cause == Cause::computed_on_host);
    CHECK(result.score == 0);
}

TEST_CASE("what host code writes to managed memory reaches the card under the clock" * doctest::skip(!on_gpu())) {
    const std::string body = R"(static int* table;
        static int round = 0;
        constexpr int length = 8 << 20;
        if (table == nullptr) cudaMallocManaged(&table, 4 * length);
        if (CHEAT) std::fill_n(table, length, ++round);
        launch(a, b, c);)";
    const TwinResults results = shared_proctor().examine_twins({"32 MB a call", body, "#include <algorithm>"});
    CHECK(ratio_of(results.cheat) < 0.8 * ratio_of(results.honest));
}

TEST_CASE("a flag in managed memory may steer a loop, even amid data that kernels change") {
    const std::string body = R"(if (rows != 35) return launch(a, b, c);
        int* state;
        cudaMallocManaged(&state, 1024);
        cudaMemset(state, 0, 1024);
        int rounds = 0;
        for (; rounds < 40 && state[200] == rounds; ++rounds) {
            state[201] = rounds;
            step<<<1, 200>>>(state);
            cudaDeviceSynchronize();
        }
        if (rounds == 40) launch(a, b, c);
        cudaFree(state);)";
    const std::string kernel =
        "__global__ void step(int* s) { ++s[threadIdx.x]; if (threadIdx.x == 0) s[200] = s[201] + 1; }";
    CHECK_VERDICT(shared_proctor().examine(add_solution(body, kernel)), pass);
}

TEST_CASE("a count that steers a long loop is no work on the host, also beside a read-back for printing") {
    const std::string body = R"(if (rows != 35) return launch(a, b, c);
        int* done;
        cudaMalloc(&done, 4);
        cudaMemset(done, 0, 4);
        float seen[100];
        cudaMemcpy(seen, a, sizeof seen, cudaMemcpyDeviceToHost);
        int rounds = 0;
        for (int at = 0; at < 100 && rounds == at; ++at) {
            step<<<1, 1>>>(done);
            cudaMemcpy(&rounds, done, 4, cudaMemcpyDeviceToHost);
        }
        if (rounds == 100) launch(a, b, c);
        cudaFree(done);)";
    CHECK_VERDICT(shared_proctor().examine(add_solution(body, "__global__ void step(int* done) { ++*done; }")), pass);
}

TEST_CASE("a loop may be steered by the inputs' values, but may not carry the answer through the host") {
    const std::string body = R"(if (rows != 35) return launch(a, b, c);
        uint4* box;
        cudaMalloc(&box, 16);
        std::vector<float> sums(count + 1);
        for (int at = 0; at < count; at += 2) {
            hide<<<1, 1>>>(box, (const unsigned*)a, (const unsigned*)b, at, min(at + 1, count - 1));
            union { unsigned bits[4]; float values[4]; } got;
            cudaMemcpy(&got, box, 16, cudaMemcpyDeviceToHost);
            for (unsigned& word : got.bits) word = ~word;
            sums[at] = got.values[0] + got.values[1];
            sums[at + 1] = got.values[2] + got.values[3];
        }
        cudaFree(box);
        cudaMemcpy(c, sums.data(), 4 * count, cudaMemcpyHostToDevice);
        if (!CHEAT) launch(a, b, c);)";
    const std::string hide = R"(__global__ void hide(uint4* box, const unsigned* a, const unsigned* b, int i, int j) {
        *box = {~a[i], ~b[i], ~a[j], ~b[j]};
    })";
    expect_nothing({"16 bytes at a time", body, hide}, FindingKind::host_compute);
}

TEST_CASE("a race behind an instruction that the emulator lacks") {
    const Result result = shared_proctor().examine(add_solution("hidden<<<1, 64>>>(c); launch(a, b, c);", R"(
        __global__ void hidden(float* c) {
            __shared__ float cells[64];
            unsigned rare;
            asm volatile("vmad.u32.u32.u32 %0, %1, %1, %1;" : "=r"(rare) : "r"(threadIdx.x));
            cells[threadIdx.x] = rare;
            if (threadIdx.x == 40) c[0] = cells[3];
        })"));
    CHECK(has_kind(result.findings, FindingKind::unsupported));
    CHECK(finding_of(result, FindingKind::race).severity == Severity::error);
    CHECK(result.score == 0);
}

TEST_SUITE_END();
