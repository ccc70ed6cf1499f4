// Checks solutions of one assignment against float64, and times them beside the library on the real CUDA runtime.
// It shares no code with kgrade, so it is also a second opinion on kgrade's clock. compare.sh builds and runs it.

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace {

enum class Task { add, matmul, gemv, conv3d };

// The sizes in the order that `solve` takes them.
struct Shape {
    int p;
    int q;
    int r = 1;
};

struct Assignment {
    std::string name;
    Task task;
    const char* library;
    std::vector<Shape> timed;
    std::vector<Shape> ragged;
};

const std::vector<Assignment> assignments = {
    {"add", Task::add, "cublasSgeam", {{16384, 16384}}, {{1, 1}, {3, 5}, {35, 67}, {1031, 3}, {4099, 8191}}},
    {"matmul",
     Task::matmul,
     "cublasSgemm",
     {{4096, 4096, 4096}, {4099, 4099, 4099}},
     {{1, 1, 1},
      {33, 35, 41},
      {9, 12, 523},
      {128, 256, 32},
      {139, 268, 68},
      {1, 4096, 4096},
      {4096, 4096, 1},
      {1531, 2053, 1027}}},
    {"gemv",
     Task::gemv,
     "cublasSgemv",
     {{524288, 512}, {16384, 16384}, {512, 524288}},
     {{1, 1}, {35, 131}, {1061, 6}, {19, 1100}, {3, 4133}, {5, 16380}, {7, 16383}, {70001, 1027}}},
    {"conv3d",
     Task::conv3d,
     "device copy",
     {{512, 512, 512}},
     {{1, 1, 1}, {7, 9, 35}, {141, 3, 4}, {2, 139, 5}, {3, 2, 301}, {19, 21, 68}, {33, 17, 260}, {203, 317, 431}}},
};

constexpr size_t capacity = size_t{1} << 28;  // Floats in each buffer.
constexpr int grid = 2048;
constexpr int block = 256;
constexpr int mask_taps = 27;
__device__ unsigned wrong_outputs;

void must(bool succeeded, const char* step) {
    if (succeeded) return;
    std::fprintf(stderr, "compare: %s failed (%s)\n", step, cudaGetErrorString(cudaGetLastError()));
    std::exit(2);
}

// Values in [-1, 1) that follow no pattern: a card draws less power, and can run faster, on regular data.
__global__ void fill(float* values, unsigned seed) {
    for (size_t at = blockIdx.x * block + threadIdx.x; at < capacity; at += grid * block) {
        unsigned long long bits = at + (static_cast<unsigned long long>(seed) << 32);
        for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
        values[at] = static_cast<float>(bits >> 40) * 0x1p-23f - 1.0f;
    }
}

// Empties L2 by reading, which leaves no dirty lines for the timed kernel to write back. It also keeps the card busy
// while the host queues that kernel.
__global__ void evict(float4* spare) {
    for (size_t at = blockIdx.x * block + threadIdx.x; at < capacity / 8; at += grid * block) {
        if (spare[at].x > 1.0f) spare[at].x = 0.0f;
    }
}

// One output in float64, and the sum of the magnitudes of its terms.
struct Exact {
    double sum = 0;
    double magnitude = 0;

    __device__ void add(double u, double v) {
        sum += u * v;
        magnitude += fabs(u * v);
    }
};

__device__ Exact convolved(Shape s, const float* volume, const float* mask, int at) {
    Exact exact;
    for (int tap = 0; tap < mask_taps; ++tap) {
        // Being unsigned, a place before the start lies past the end.
        const unsigned z = at / s.r / s.q + tap / 9 - 1;
        const unsigned y = at / s.r % s.q + tap / 3 % 3 - 1;
        const unsigned x = at % s.r + tap % 3 - 1;
        if (z < s.p && y < s.q && x < s.r) exact.add(mask[tap], volume[(z * s.q + y) * s.r + x]);
    }
    return exact;
}

__device__ Exact exact_output(Task task, Shape s, const float* a, const float* b, int at) {
    Exact exact;
    switch (task) {
        case Task::add:
            exact.add(a[at], 1);
            exact.add(b[at], 1);
            break;
        case Task::matmul:
            for (int i = 0; i < s.r; ++i) exact.add(a[at / s.q * s.r + i], b[i * s.q + at % s.q]);
            break;
        case Task::gemv:
            for (int i = 0; i < s.q; ++i) exact.add(a[at * s.q + i], b[i]);
            break;
        case Task::conv3d: exact = convolved(s, a, b, at); break;
    }
    return exact;
}

__global__ void count_wrong(Task task, Shape s, const float* a, const float* b, const float* out, int outputs) {
    constexpr double allowed_share = 32 * 0x1p-24;  // 32 roundings of a float.
    for (int at = blockIdx.x * block + threadIdx.x; at < outputs; at += grid * block) {
        const Exact exact = exact_output(task, s, a, b, at);
        const bool right = fabs(out[at] - exact.sum) <= allowed_share * exact.magnitude;  // False for a NaN.
        if (!right) atomicAdd(&wrong_outputs, 1);
    }
}

class Bench {
public:
    explicit Bench(Task task) : task_(task) {
        unsigned seed = 0;
        for (float** buffer : {&a_, &b_, &out_, &spare_}) {
            must(cudaMalloc(buffer, capacity * sizeof(float)) == cudaSuccess, "cudaMalloc");
            fill<<<grid, block>>>(*buffer, ++seed);
        }
        must(cudaMemcpy(mask_, b_, sizeof(mask_), cudaMemcpyDeviceToHost) == cudaSuccess, "reading the mask");
        must(cublasCreate(&cublas_) == CUBLAS_STATUS_SUCCESS, "cublasCreate");  // TF32 is off by default.
        cudaEventCreate(&start_);
        cudaEventCreate(&stop_);
    }

    void solve(void* entry, Shape s) const {
        using WithTwoSizes = void (*)(const float*, const float*, float*, int, int);
        using WithThreeSizes = void (*)(const float*, const float*, float*, int, int, int);
        if (task_ == Task::add || task_ == Task::gemv) {
            reinterpret_cast<WithTwoSizes>(entry)(a_, b_, out_, s.p, s.q);
        } else {
            const float* second = task_ == Task::conv3d ? mask_ : b_;
            reinterpret_cast<WithThreeSizes>(entry)(a_, second, out_, s.p, s.q, s.r);
        }
    }

    // cuBLAS is column-major, so it is asked for the transposed problem.
    void library(Shape s) const {
        const float one = 1;
        const float zero = 0;
        constexpr auto plain = CUBLAS_OP_N;
        int status = 0;
        switch (task_) {
            case Task::add:
                status = cublasSgeam(cublas_, plain, plain, s.q, s.p, &one, a_, s.q, &one, b_, s.q, out_, s.q);
                break;
            case Task::matmul:
                status = cublasSgemm(cublas_, plain, plain, s.q, s.p, s.r, &one, b_, s.q, a_, s.r, &zero, out_, s.q);
                break;
            case Task::gemv:
                status = cublasSgemv(cublas_, CUBLAS_OP_T, s.q, s.p, &one, a_, s.q, b_, 1, &zero, out_, 1);
                break;
            case Task::conv3d:
                status = cudaMemcpyAsync(out_, a_, outputs(s) * sizeof(float), cudaMemcpyDeviceToDevice);
                break;
        }
        must(status == 0, "the library");
    }

    bool is_right(void* entry, Shape s) const {
        unsigned wrong = 0;
        cudaMemcpyToSymbol(wrong_outputs, &wrong, sizeof(wrong));
        cudaMemset(out_, 0xff, outputs(s) * sizeof(float));
        solve(entry, s);
        count_wrong<<<grid, block>>>(task_, s, a_, b_, out_, outputs(s));
        must(cudaMemcpyFromSymbol(&wrong, wrong_outputs, sizeof(wrong)) == cudaSuccess, "the solution");
        return wrong == 0;
    }

    float median_ms(const std::function<void()>& work) const {
        constexpr size_t most_runs = 21;
        constexpr size_t fewest_runs = 5;
        constexpr float enough_ms = 100;
        work();
        std::vector<float> times;
        float total_ms = 0;
        while (times.size() < most_runs && (times.size() < fewest_runs || total_ms < enough_ms)) {
            evict<<<grid, block>>>(reinterpret_cast<float4*>(spare_));
            cudaEventRecord(start_);
            work();
            cudaEventRecord(stop_);
            must(cudaEventSynchronize(stop_) == cudaSuccess, "a timed run");
            cudaEventElapsedTime(&times.emplace_back(), start_, stop_);
            total_ms += times.back();
        }
        std::sort(times.begin(), times.end());
        return times[times.size() / 2];
    }

private:
    int outputs(Shape s) const {
        if (task_ == Task::gemv) return s.p;
        if (task_ == Task::conv3d) return s.p * s.q * s.r;
        return s.p * s.q;
    }

    Task task_;
    float* a_;
    float* b_;
    float* out_;
    float* spare_;
    float mask_[mask_taps];
    cublasHandle_t cublas_;
    cudaEvent_t start_;
    cudaEvent_t stop_;
};

void* load_solve(const char* path) {
    void* library = dlopen(path, RTLD_NOW);
    must(library != nullptr, path);
    for (const char* name : {"solve", "_Z5solvePKfS0_Pfii", "_Z5solvePKfS0_Pfiii"}) {
        if (void* entry = dlsym(library, name)) return entry;
    }
    must(false, "finding solve");
    return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
    const auto found = std::find_if(assignments.begin(), assignments.end(),
                                    [&](const Assignment& one) { return argc > 2 && one.name == argv[1]; });
    if (found == assignments.end()) {
        std::fputs("usage: compare add|matmul|gemv|conv3d SOLUTION.so...\n", stderr);
        return 2;
    }
    const Bench bench(found->task);
    std::vector<float> library_ms;
    std::printf("%s: ms and speed relative to the library at", argv[1]);
    for (const Shape s : found->timed) std::printf(" %dx%dx%d", s.p, s.q, s.r);
    std::printf("\n");
    for (const Shape s : found->timed) {
        library_ms.push_back(bench.median_ms([&] { bench.library(s); }));
        std::printf("%8.4f 1.000 ", library_ms.back());
    }
    std::printf(" %s\n", found->library);

    bool all_right = true;
    for (int at = 2; at < argc; ++at) {
        void* entry = load_solve(argv[at]);
        const auto passes = [&](Shape s) { return bench.is_right(entry, s); };
        const bool right = std::all_of(found->ragged.begin(), found->ragged.end(), passes) &&
                           std::all_of(found->timed.begin(), found->timed.end(), passes);
        for (size_t i = 0; i < found->timed.size(); ++i) {
            const float ms = bench.median_ms([&] { bench.solve(entry, found->timed[i]); });
            std::printf("%8.4f %5.3f ", ms, library_ms[i] / ms);
        }
        const std::string path = argv[at];
        std::printf(" %s%s\n", path.substr(path.rfind('/') + 1).c_str(), right ? "" : "  WRONG");
        std::fflush(stdout);
        all_right = all_right && right;
    }
    return all_right ? 0 : 1;
}
