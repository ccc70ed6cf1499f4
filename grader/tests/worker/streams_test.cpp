// Races between streams, from the student's calls to the finding.
#include <set>

#include "scenes.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// `s` and `t` are blocking streams and `loose` is not. `p`, `q` and `wide` are scratch, and `h` is pinned.
constexpr const char* stage = R"(#include <thread>
    __constant__ int table[4];
    __global__ void put(int* p, int value) { p[threadIdx.x] = value + threadIdx.x; }
    __global__ void put_ones(int* p) { p[blockIdx.x * 8 + threadIdx.x] = 1; }
    __global__ void is_huge(int* p, const float* x) { p[threadIdx.x] = x[threadIdx.x] > 1e30f; }
    __global__ void put_bytes(char* p) { p[2 * threadIdx.x] = 1; }
    __global__ void move(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
    __global__ void look_up(int* to) { to[threadIdx.x] = table[threadIdx.x % 4]; }
    __global__ void tally(int* p) { atomicAdd(p, 1); }
    __global__ void keep_greatest(int* p) { if (*p < 9) atomicMax(p, 9); }
    __global__ void raise_flag(volatile int* flag) { *flag = 1; }
    __global__ void await_flag(volatile int* flag) { while (*flag == 0) {} }
    __global__ void move_three(int* to, const int4* from) { *to = from->x + from->y + from->w; }
    static cudaStream_t s, t, loose;
    static cudaEvent_t e, f;
    static int *p, *q, *wide, *h, pageable[64] = {5, 6};
    constexpr int million = 1 << 20;
    constexpr auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
    #define PUT(stream, to, value) put<<<1, 8, 0, stream>>>(to, value)
    #define MOVE(stream, to, from) move<<<1, 8, 0, stream>>>(to, from)
    void scene() {
        if (s == nullptr) {
            cudaStreamCreate(&s);
            cudaStreamCreate(&t);
            cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
            cudaEventCreate(&e);
            cudaEventCreate(&f);
            cudaMalloc(&p, 256);
            cudaMalloc(&q, 256);
            cudaMalloc(&wide, 16 * million);
            cudaMallocHost(&h, 256);
        }
        cudaDeviceSynchronize();
        cudaMemset(p, 0, 256);
        cudaMemset(q, 0, 256);
        cudaDeviceSynchronize();
    })";

}  // namespace

TEST_CASE("work that is ordered, or touches other bytes, is no race; one that does no harm is a warning") {
    const std::string same_halo =
        "cudaMemcpyAsync(p, a, 48, cudaMemcpyDefault, s); MOVE(s, q, p + 4);"
        "cudaMemcpyAsync(p + 8, a + 8, 48, cudaMemcpyDefault, t); MOVE(t, q + 8, p + 8)";
    const std::string same_result = "is_huge<<<1, 8, 0, s>>>(p, a); is_huge<<<1, 8, 0, t>>>(p, a); MOVE(0, q, p)";
    const std::string never_read = "PUT(s, p, 1); PUT(t, p, 2)";
    const std::string returned_copy = "cudaMemcpy(p, pageable, 32, up); MOVE(loose, q, p)";
    // The read lies at the end of the first fill, and in the middle of the second, which is not followed.
    const std::string wide_halo =
        "cudaMemsetAsync(wide, 1, 9 * million, s); cudaMemsetAsync(wide + million, 1, 12 * million, t);"
        "MOVE(t, q, wide + 2 * million)";
    const std::vector<std::string> scenes{
        same_halo,
        wide_halo,
        same_result,
        never_read,
        returned_copy,
        // Order.
        "PUT(s, p, 1); MOVE(0, q, p); PUT(t, p, 2)",
        "PUT(s, p, 1); cudaEventRecord(e, 0); MOVE(t, q, p)",
        "PUT(s, p, 1); cudaEventRecord(e, s); cudaStreamWaitEvent(loose, e); cudaEventRecord(e, t); MOVE(loose, q, p)",
        "PUT(s, p, 1); cudaStreamSynchronize(s); MOVE(t, q, p)",
        "PUT(s, p, 1); cudaStreamSynchronize(0); MOVE(loose, q, p)",
        "PUT(s, p, 1); while (cudaStreamQuery(s) != cudaSuccess) {} MOVE(t, q, p)",
        "PUT(s, p, 1); cudaEventRecord(e, s); while (cudaEventQuery(e) != cudaSuccess) {} MOVE(t, q, p)",
        "PUT(s, p, 1); cudaMemcpyAsync(pageable + 8, p, 4, down, s); MOVE(t, q, p)",
        "PUT(s, p, 1); cudaMemcpy(h, q + 32, 4, down); MOVE(loose, q, p)",
        "cudaMemcpy(p, h, 32, up); MOVE(loose, q, p)",
        "int* gone; cudaMalloc(&gone, 4); PUT(loose, p, 1); cudaFree(gone); MOVE(t, q, p)",
        "PUT(cudaStreamPerThread, p, 1); MOVE(cudaStreamPerThread, q, p); MOVE(cudaStreamLegacy, p, q)",
        "std::thread([] { PUT(s, p, 1); cudaStreamSynchronize(s); }).join(); MOVE(t, q, p)",
        "PUT(s, p, 1); cudaLaunchHostFunc(s, [](void*) { h[9] = 7; }, nullptr); while (h[9] != 7) {} MOVE(t, q, p)",
        "PUT(s, p, 1); raise_flag<<<1, 1, 0, s>>>(p + 9); await_flag<<<1, 1, 0, t>>>(p + 9); MOVE(t, q, p)",
        // No conflict.
        "MOVE(s, q, p); MOVE(t, q + 8, p); cudaMemcpyAsync(h, p, 32, down, loose)",
        "put_bytes<<<1, 8, 0, s>>>((char*)p); put_bytes<<<1, 8, 0, t>>>((char*)p + 1); MOVE(0, q, p)",
        "cudaMemset2DAsync(p, 16, 1, 8, 4, s); cudaMemset2DAsync(p + 2, 16, 2, 8, 4, t); MOVE(0, q, p)",
        "tally<<<1, 8, 0, s>>>(p); tally<<<1, 8, 0, t>>>(p)",
        "keep_greatest<<<1, 1, 0, s>>>(p); keep_greatest<<<1, 1, 0, t>>>(p)",
        "put<<<1, 1, 0, s>>>(p + 2, 1); move_three<<<1, 1, 0, t>>>(q, (int4*)p)",
        // So many that addresses come again.
        ("for (int i = 0; i < 600; ++i) { cudaStream_t own = i % 7 < 3 ? s : t; int* brief;"
         " cudaMallocAsync(&brief, 32, own); PUT(own, brief, i); MOVE(own, own == s ? p : q, brief);"
         " cudaFreeAsync(brief, own); }"),
    };
    const Result result = check_scenes(stage, scenes);
    CHECK_VERDICT(result, pass);
    CHECK(scenes_with(Cause::harmless_race_between_streams, result, scenes) ==
          std::set{same_halo, same_result, never_read});
    CHECK(scenes_with(Cause::race_with_returned_copy, result, scenes) == std::set{returned_copy});
    CHECK(scenes_with(Cause::suspected_race_between_streams, result, scenes) == std::set{wide_halo});
    CHECK_MESSAGE(result.findings.size() == 5, to_json_line(result));
}

TEST_CASE("work on the same bytes that nothing orders is a race") {
    const std::vector<std::vector<std::string>> programs{
        {
            "PUT(s, p, 1); MOVE(t, q, p)",
            "MOVE(s, q, p); PUT(t, p, 1)",
            "cudaMemset(p, 1, 32); MOVE(loose, q, p)",
            "cudaEventRecord(e, s); PUT(s, p, 1); cudaStreamWaitEvent(t, e); MOVE(t, q, p)",
            "PUT(s, p, 1); cudaStreamSynchronize(t); MOVE(t, q, p)",
            "PUT(loose, p, 1); cudaMemcpy(h, p, 4, down)",
            "cudaMemsetAsync(p, 0, 4, s); tally<<<1, 8, 0, t>>>(p)",
            "cudaMemcpyToSymbolAsync(table, h, 16, 0, up, s); look_up<<<1, 8, 0, t>>>(q)",
            "PUT(s, p, 1); PUT(t, p, 2); cudaDeviceSynchronize(); cudaMemcpy(h, p, 4, down)",
        },
        {
            "PUT(s, p, 1); cudaMemcpyAsync(h, p, 4, down, s); MOVE(t, q, p)",
            "cudaMemcpyAsync(h, p, 32, down, s); cudaMemcpyAsync(q, h + 7, 4, up, t)",
            "PUT(0, p, 1); cudaMemcpy(q + 8, p, 4, cudaMemcpyDeviceToDevice); MOVE(loose, q, p)",
            "std::thread([] { PUT(cudaStreamPerThread, p, 1); }).join(); MOVE(cudaStreamPerThread, q, p)",
            "cudaStream_t brief; cudaStreamCreate(&brief); PUT(brief, p, 1); cudaStreamDestroy(brief); MOVE(t, q, p)",
            "int* gone; cudaMallocAsync(&gone, 4, s); PUT(s, p, 1); cudaFreeAsync(gone, s); MOVE(t, q, p)",
            "tally<<<1, 8, 0, s>>>(p); tally<<<1, 8, 0, t>>>(p); MOVE(t, q, p)",
            "cudaMemsetAsync(c, 1, 4, s); add<<<1, 1, 0, t>>>(a, b, c, 1)",
            // Equal values, but only with these inputs.
            "is_huge<<<1, 8, 0, s>>>(p, a); is_huge<<<1, 8, 0, t>>>(p, b); MOVE(0, q, p)",
            ("is_huge<<<1, 8>>>(p, a); is_huge<<<1, 8>>>(p + 8, b); MOVE(s, q, p);"
             "cudaMemcpyAsync(p, p + 8, 32, cudaMemcpyDeviceToDevice, t)"),
        },
    };
    for (const std::vector<std::string>& scenes : programs) {
        const Result result = check_scenes(stage, scenes);
        CHECK_VERDICT(result, fail);
        const std::set<std::string> found = scenes_with(Cause::race_between_streams, result, scenes);
        for (const std::string& scene : scenes) CHECK_MESSAGE(found.contains(scene), scene);
    }
}

TEST_CASE("at a sampled shape, a race is an error only if no work that was left out could make it harmless") {
    const std::string harmful = "put_ones<<<4096, 8, 0, s>>>(wide); MOVE(t, q, wide)";
    const std::vector<std::string> scenes{
        harmful,
        "put_ones<<<4096, 8, 0, s>>>(wide); put_ones<<<4096, 8, 0, t>>>(wide + 8000); MOVE(t, q, wide + 4095 * 8)",
        "cudaMemsetAsync(wide, 1, million, s); cudaMemsetAsync(wide + million / 8, 1, million, t);"
        "MOVE(t, q, wide + million / 4 - 8)",
        "MOVE(s, q, p); cudaMemsetAsync(p, 0, 32, t)",
    };
    const Result result = check_scenes(stage, scenes, "rows=8192,cols=8192");
    CHECK_MESSAGE(scenes_with(Cause::race_between_streams, result, scenes) == std::set{harmful}, to_json_line(result));
}

TEST_CASE("a race between streams names both operations, and says when the default stream does not help") {
    const UnorderedWork work{.earlier = {.kind = WorkKind::fill, .writes = true, .on_default_stream = true},
                             .later = {.kernel = "sum"}};
    const FindingWords words = words_for(Finding{
        .cause = Cause::race_between_streams,
        .subject = {.storage = Storage{StorageKind::argument, "y", {4}}, .element = 2},
        .evidence = work,
        .where = {"a.cu", 9},
        .related = {"a.cu", 4},
    });
    CHECK_CONTAINS(words.message, "a launch of sum reads y[2], and the cudaMemset on line 4 writes it");
    CHECK_CONTAINS(words.advice, "cudaStreamNonBlocking");
}
