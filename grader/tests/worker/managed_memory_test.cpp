// Managed, mapped and registered memory, from the student's calls to the values and the findings.
#include <set>

#include "scenes.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// `m` is managed, and `m[i] == i` at the start of each scene. `d` is device memory, and `s` a stream.
constexpr const char* managed_stage = R"(#include <dlfcn.h>
    #include <algorithm>
    #include <cassert>
    #include <cstdio>
    #include <fstream>
    #include <numeric>
    #include <thread>
    #include <vector>
    struct Node { int* values; Node* next; };
    __managed__ int counter = 7;
    __managed__ short shorts[3];
    __global__ void twice(int* p) { p[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
    __global__ void move(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
    __global__ void tally(int* p) { atomicAdd(p, 1); }
    __global__ void tally_with_host(int* p) { atomicAdd_system(p, 1); }
    __global__ void bump() { counter += shorts[2]; }
    __global__ void walk(Node* node) { for (; node; node = node->next) ++node->values[0]; }
    __global__ void flip(unsigned char* p) { p[threadIdx.x] = p[threadIdx.x] == 0xAD ? 1 : 2; }
    __global__ void publish(int* p, volatile int* flag) { *p = 5; __threadfence_system(); *flag = -1; }
    constexpr int n = 1 << 13;
    static int *m, *d;
    static cudaStream_t s;
    #define WAIT cudaDeviceSynchronize()
    #define OK(call) assert((call) == cudaSuccess)
    cudaError_t prefetch(const void* p, size_t bytes) {
    #if CUDART_VERSION < 13000
        OK(cudaMemAdvise(p, bytes, cudaMemAdviseSetReadMostly, 0));
        return cudaMemPrefetchAsync(p, bytes, 0, s);
    #else
        OK(cudaMemAdvise(p, bytes, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
        return cudaMemPrefetchAsync(p, bytes, {cudaMemLocationTypeDevice, 0}, 0, s);
    #endif
    }
    const char* library_file() {
        Dl_info found;
        dladdr(stdout, &found);
        return found.dli_fname;
    }
    void scene() {
        if (s == nullptr) cudaStreamCreate(&s);
        if (d == nullptr) cudaMalloc(&d, 256);
        cudaFree(m);
        cudaMallocManaged(&m, 4 * n);
        std::iota(m, m + n, 0);
    })";

/// Scenes read back what they check, so the guard against work on the host is told to allow that.
Result check_freely(const Scenes& scenes) {
    const TemporaryFolder course;
    copy_course("add", course.path());
    const fs::path spec = course.path() / "assignments/add/assignment.toml";
    write_file(spec, read_file(spec) + "\n[limits]\nhost_compute_bytes = 100000000\n");
    return check_scenes(managed_stage, scenes, "rows=5,cols=70", {"--course", course.path().string()});
}

}  // namespace

TEST_CASE("host code and kernels see each other's writes") {
    const Scenes scenes{
        "twice<<<n / 256, 256>>>(m); WAIT; for (int i = 0; i < n; ++i) assert(m[i] == 2 * i)",
        ("OK(prefetch(m, 4 * n)); OK(cudaStreamAttachMemAsync(s, m)); twice<<<1, 8, 0, s>>>(m); WAIT; assert(m[7] == "
         "14)"),
        ("twice<<<1, 256>>>(m); WAIT; for (int i = 0; i < n; i += 3) m[i] = -1; twice<<<n / 256, 256>>>(m); WAIT;"
         "for (int i = 0; i < n; ++i) assert(m[i] == (i % 3 == 0 ? -2 : i < 256 ? 4 * i : 2 * i))"),
        // A last byte that equals the poison is written all the same.
        ("unsigned char* p; cudaMallocManaged(&p, 5); memset(p, 0xAD, 5); flip<<<1, 5>>>(p); WAIT;"
         "assert(p[0] == 1 && p[4] == 1); cudaFree(p)"),
        ("counter = 7; shorts[2] = 3; bump<<<1, 1>>>(); WAIT; assert(counter == 10);"
         "tally<<<1, 4>>>(&counter); int got; OK(cudaMemcpyFromSymbol(&got, counter, 4)); assert(got == 14)"),
        // Copies take it for either side, and a plain one has ended when it returns.
        ("int own[2] = {-5, -6}; OK(cudaMemcpy(m + 1, own, 8, cudaMemcpyHostToHost)); assert(m[2] == -6 && m[3] == 3);"
         "m[9] = -9; OK(cudaMemcpy(d, m + 8, 8, cudaMemcpyHostToDevice)); OK(cudaMemcpy(m, d, 8, "
         "cudaMemcpyDeviceToHost));"
         "assert(m[1] == -9); OK(cudaMemset(m + 5, 0, 4)); assert(m[5] == 0 && m[6] == 6)"),
        ("int *h, *mapped; cudaHostAlloc(&h, 32, cudaHostAllocMapped); OK(cudaHostGetDevicePointer(&mapped, h, 0));"
         "assert(mapped == h); std::iota(h, h + 8, 1); twice<<<1, 8>>>(mapped); WAIT; assert(h[7] == 16); "
         "OK(cudaFreeHost(h))"),
        // A pointer to pinned memory may reach a kernel within other data.
        ("Node *first, *last; cudaMallocManaged(&first, sizeof(Node)); cudaMallocHost(&last, sizeof(Node));"
         "int* h; cudaMallocHost(&h, 4); *h = 1; *first = {m, last}; *last = {h, nullptr}; walk<<<1, 1>>>(first); WAIT;"
         "assert(*m == 1 && *h == 2); cudaFree(first); cudaFreeHost(last); cudaFreeHost(h)"),
        ("std::vector<int> own(9, 3); int* mapped; OK(cudaHostRegister(&own[1], 32, cudaHostRegisterMapped));"
         "OK(cudaHostGetDevicePointer(&mapped, &own[2], 0)); twice<<<1, 2>>>(mapped); own[8] = 1; WAIT; own[2] += 1;"
         "twice<<<1, 2>>>(&own[1]); OK(cudaHostUnregister(&own[1])); assert(own == (std::vector{3, 6, 14, 6, 3, 3, 3, "
         "3, 1}))"),
        ("twice<<<n / 256, 256>>>(m); WAIT; std::thread threads[4];"
         "for (int t = 0; t < 4; ++t) threads[t] = std::thread([t] { for (int i = t; i < n; i += 4) m[i] -= 2 * i; });"
         "for (auto& thread : threads) thread.join(); twice<<<1, 1>>>(m); WAIT; assert(std::count(m, m + n, 0) == n)"),
        // The system reads and writes pages that no instruction has touched.
        ("twice<<<1, 1>>>(m); WAIT; FILE* file = fopen(library_file(), \"rb\"); assert(fread(m, 4, n, file) == n);"
         "fclose(file); move<<<1, 1>>>(m + 1, m); WAIT; assert(memcmp(m + 1, \"\\177ELF\", 4) == 0)"),
        "twice<<<1, 1>>>(m); WAIT; assert(std::ifstream(library_file()).read((char*)m, 4 * n).gcount() == 4 * n)",
        "memcpy(m, \"done\", 4); move<<<1, 1>>>(m + 1, m); WAIT; assert(fwrite(m + 1, 1, 4, stdout) == 4)",
        ("static char own[64]; OK(cudaHostRegister(own + 8, 8, 0));"
         "assert(cudaHostRegister(own, 9, 0) == cudaErrorHostMemoryAlreadyRegistered);"
         "assert(cudaHostUnregister(own) == cudaErrorHostMemoryNotRegistered); OK(cudaHostUnregister(own + 8))"),
        ("int* h; cudaMallocHost(&h, 8); OK(cudaMemcpy(h, m + 3, 8, cudaMemcpyDeviceToDevice)); assert(h[1] == 4); "
         "cudaFreeHost(h)"),
        ("cudaPointerAttributes is; cudaPointerGetAttributes(&is, m + 3); assert(is.type == cudaMemoryTypeManaged);"
         "cudaPointerGetAttributes(&is, d); assert(is.type == cudaMemoryTypeDevice);"
         "cudaPointerGetAttributes(&is, &is); assert(is.type == cudaMemoryTypeUnregistered)"),
        // Without a wait: other bytes of the same page, bytes that are only read, and what a flag vouches for.
        "twice<<<1, 8>>>(m); m[8] += m[9]; m[n - 1] = 0; WAIT; assert(m[7] == 14 && m[8] == 17)",
        "move<<<1, 8>>>(d, m); assert(m[3] == 3)",
        "tally_with_host<<<1, 8>>>(m); __sync_fetch_and_add(m, 1); WAIT; assert(*m == 9)",
        "publish<<<1, 1>>>(m, m + 1); while (*(volatile int*)(m + 1) != -1) {} assert(*m == 5)",
        ("twice<<<1, 8, 0, s>>>(m); cudaEvent_t e; cudaEventCreate(&e); cudaEventRecord(e, s);"
         "twice<<<1, 8, 0, s>>>(m + 8); cudaEventSynchronize(e); assert(m[7] == 14)"),
        ("size_t before, after, all; cudaMemGetInfo(&before, &all); counter = 1; shorts[2] = 1; bump<<<1, 1>>>();"
         "OK(cudaDeviceReset()); m = d = nullptr; s = nullptr; cudaMemGetInfo(&after, &all);"
         "assert(after == before + 4 * n + 256); bump<<<1, 1>>>(); WAIT; assert(counter == 7 && shorts[2] == 0)"),
    };
    const Result result = check_freely(scenes);
    CHECK_VERDICT(result, pass);
    CHECK_MESSAGE(result.findings.empty(), to_json_line(result));
    CHECK(result.cases.at(0).printed == "done");
}

TEST_CASE("touching what a kernel may still be using is a race at the host's line" * doctest::skip(on_gpu())) {
    Scenes scenes{
        "twice<<<1, 8>>>(m); printf(\"%d\", m[7])",
        "move<<<1, 8>>>(d, m); m[2] = 0",
        "tally<<<1, 8>>>(m + 5000); printf(\"%d\", m[5000])",
        "twice<<<1, 8, 0, s>>>(m); cudaStream_t t; cudaStreamCreate(&t); cudaStreamSynchronize(t); m[0] = 1",
        "shorts[2] = 1; bump<<<1, 1>>>(); printf(\"%d\", counter)",
        "int* h; cudaMallocHost(&h, 32); move<<<1, 8>>>(h, m); printf(\"%d\", h[1]); cudaFreeHost(h)",
        "cudaMemsetAsync(m, 0, 64, s); printf(\"%d\", m[15])",
        "twice<<<1, 8>>>(m + 8); fwrite(m, 4, 9, stdout)",
        "twice<<<1, 8>>>(m); int own[8]; memcpy(own, m, 4 * rows); printf(\"%d\", own[cols % 5])",
    };
#ifdef __x86_64__
    scenes.emplace_back("twice<<<1, 8>>>(m + 20); for (int i = 0; i < 21; ++i) printf(\"%d\", m[i])");
#endif
    const Result result = check_scenes(managed_stage, scenes);
    CHECK(scenes_with(Cause::race_with_host, result, scenes) == std::set(scenes.begin(), scenes.end()));
    CHECK(result.findings.size() == scenes.size());
    CHECK_CONTAINS(words_for(result.findings.at(1)).message, "host code writes element 2 of ");
    CHECK_CONTAINS(words_for(result.findings.at(1)).message,
                   "while the launch of move on line 4 may still be reading it");
}

TEST_CASE("managed memory has the faults of other memory, but kgrade's copies of it are none" *
          doctest::skip(on_gpu())) {
    const std::string body = R"(int* m; cudaMallocManaged(&m, 4096); m[0] = 1;
        if (rows == 4) { cudaFree(m); printf("%d", m[0]); }
        if (rows == 35) m[1024] = 1;
        if (rows == 1 && cols == 1) test<<<1, 1>>>(m, 1);
        if (rows == 37) { cudaMallocManaged(&m, 3L << 30); m[0] = 1; }
        launch(a, b, c);)";
    const std::string before = "#include <cstdio>\n__global__ void test(int* p, int i) { if (p[i] > 0) p[0] = 2; }";
    std::set<std::pair<Cause, int>> found;
    for (const Finding& finding : check_source("add", add_solution(body, before)).findings) {
        found.emplace(finding.cause, finding.cause == Cause::unset_branch ? 0 : finding.where.line);
    }
    CHECK(found == std::set<std::pair<Cause, int>>{{Cause::host_outside_managed_memory, 4},
                                                   {Cause::host_outside_managed_memory, 5},
                                                   {Cause::managed_memory_too_large, 7},
                                                   {Cause::unset_branch, 0}});
}
