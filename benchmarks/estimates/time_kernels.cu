// Checks and times every kernel that is linked with it, as kgrade would: from a cold L2, behind a gate, on a rested
// card. It takes a few runs where kgrade takes many, so hundreds of kernels need half a minute. kernel_set.py builds
// it.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "timed_kernel.cuh"

namespace {

enum class Task { add, matmul, gemv, conv3d, reduce, scan, histogram };

// The sizes are in the order that `solve` takes them.
struct Case {
    const char* assignment;
    Task task;
    const char* name;
    int p;
    int q = 1;
    int r = 1;
};

const Case cases[] = {
    {"add", Task::add, "timed", 16384, 16384},
    {"gemv", Task::gemv, "timed_tall", 524288, 512},
    {"gemv", Task::gemv, "timed_square", 16384, 16384},
    {"conv3d", Task::conv3d, "timed", 512, 512, 512},
    {"matmul", Task::matmul, "timed", 4096, 4096, 4096},
    {"reduce", Task::reduce, "largest", 1 << 24},
    {"scan", Task::scan, "largest", 1 << 24},
    {"histogram", Task::histogram, "largest", 1 << 26},
    {"add", Task::add, "large_ragged", 4099, 8191},
    {"gemv", Task::gemv, "large_ragged", 70001, 1027},
    {"conv3d", Task::conv3d, "large_ragged", 203, 317, 431},
    {"matmul", Task::matmul, "large_ragged", 1531, 2053, 1027},
};

constexpr size_t capacity = size_t{1} << 28;  // Floats in each buffer.
constexpr size_t scratch_bytes = size_t{2} << 30;
constexpr size_t ballast_quads = size_t{1} << 24;
constexpr int grid = 2048;
constexpr int block = 256;
constexpr int mask_taps = 27;
constexpr int bins = 256;
constexpr unsigned seconds_for_a_kernel = 5;

char* scratch = nullptr;
size_t scratch_taken = 0;
__device__ unsigned wrong_outputs;

void must(cudaError_t status, const char* step) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "time_kernels: %s failed (%s)\n", step, cudaGetErrorString(status));
    _exit(2);
}

template <class T>
T* device_array(size_t count) {
    T* array = nullptr;
    must(cudaMalloc(&array, count * sizeof(T)), "cudaMalloc");
    return array;
}

__device__ unsigned long long scrambled(size_t at, unsigned seed) {
    unsigned long long bits = at + (static_cast<unsigned long long>(seed) << 32);
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
    return bits;
}

// Floats in [-1, 1), or bytes, that follow no pattern.
__global__ void fill(float* values, unsigned seed, bool as_bytes) {
    for (size_t at = blockIdx.x * block + threadIdx.x; at < capacity; at += grid * block) {
        const unsigned bits = scrambled(at, seed) >> 32;
        values[at] = as_bytes ? __uint_as_float(bits) : static_cast<float>(bits >> 8) * 0x1p-23f - 1.0f;
    }
}

// It gives up after a while, since the driver may wait for the stream before it takes more work.
__global__ void hold(const volatile unsigned* opened, unsigned ticket) {
    constexpr long long patience_cycles = 100'000'000;
    const long long start = clock64();
    while (*opened != ticket && clock64() - start < patience_cycles) {
    }
}

// Empties L2 by reading, which leaves no dirty lines for the timed kernel to write back.
__global__ void evict(float4* ballast) {
    for (size_t at = blockIdx.x * block + threadIdx.x; at < ballast_quads; at += grid * block) {
        if (ballast[at].x > 1.0f) ballast[at].x = 0.0f;
    }
}

// One output in float64, and the sum of the magnitudes of its terms.
struct Exact {
    double sum = 0;
    double magnitude = 0;

    __host__ __device__ void add(double term) {
        sum += term;
        magnitude += fabs(term);
    }
};

__global__ void work_out(Case c, const float* a, const float* b, Exact* exact, int outputs) {
    for (int at = blockIdx.x * block + threadIdx.x; at < outputs; at += grid * block) {
        Exact one;
        if (c.task == Task::add) {
            one.add(a[at]);
            one.add(b[at]);
        } else if (c.task == Task::matmul) {
            for (int i = 0; i < c.r; ++i) one.add(double{a[at / c.q * c.r + i]} * b[i * c.q + at % c.q]);
        } else if (c.task == Task::gemv) {
            for (int i = 0; i < c.q; ++i) one.add(double{a[at * c.q + i]} * b[i]);
        } else {
            for (int tap = 0; tap < mask_taps; ++tap) {
                // Being unsigned, a place before the start lies past the end.
                const unsigned z = at / c.r / c.q + tap / 9 - 1;
                const unsigned y = at / c.r % c.q + tap / 3 % 3 - 1;
                const unsigned x = at % c.r + tap % 3 - 1;
                if (z < c.p && y < c.q && x < c.r) one.add(double{b[tap]} * a[(z * c.q + y) * c.r + x]);
            }
        }
        exact[at] = one;
    }
}

__global__ void count_wrong(const Exact* exact, const float* out, int outputs, bool are_counts) {
    constexpr double allowed_share = 32 * 0x1p-24;  // 32 roundings of a float.
    for (int at = blockIdx.x * block + threadIdx.x; at < outputs; at += grid * block) {
        const double value = are_counts ? static_cast<double>(__float_as_uint(out[at])) : out[at];
        const bool right = fabs(value - exact[at].sum) <= allowed_share * exact[at].magnitude;  // False for a NaN.
        if (!right) atomicAdd(&wrong_outputs, 1);
    }
}

int outputs_of(const Case& c) {
    switch (c.task) {
        case Task::add:
        case Task::matmul: return c.p * c.q;
        case Task::conv3d: return c.p * c.q * c.r;
        case Task::gemv:
        case Task::scan: return c.p;
        case Task::reduce: return 1;
        case Task::histogram: return bins;
    }
    return 0;
}

class Bench {
public:
    Bench() {
        fill<<<grid, block>>>(b_, 2, false);
        must(cudaMemset(ballast_, 0, ballast_quads * sizeof(float4)), "cudaMemset");
        must(cudaMemcpy(mask_, b_, sizeof(mask_), cudaMemcpyDeviceToHost), "reading the mask");
        must(cudaHostAlloc(&opened_, sizeof(unsigned), cudaHostAllocMapped), "pinning the gate");
        scratch = device_array<char>(scratch_bytes);
        cudaEventCreate(&start_);
        cudaEventCreate(&stop_);
    }

    void turn_to(const Case& c) {
        if (case_ == &c) return;
        case_ = &c;
        fill<<<grid, block>>>(a_, 1, c.task == Task::histogram);
        if (c.task == Task::reduce || c.task == Task::scan || c.task == Task::histogram) {
            work_out_on_host();
        } else {
            work_out<<<grid, block>>>(c, a_, b_, exact_, outputs_of(c));
        }
    }

    // It also loads the kernel, which cannot be done behind the gate.
    bool is_right(void* solve) const {
        unsigned wrong = 0;
        cudaMemcpyToSymbol(wrong_outputs, &wrong, sizeof(wrong));
        cudaMemset(out_, 0xff, outputs_of(*case_) * sizeof(float));
        call(solve);
        must(cudaGetLastError(), "a launch");
        count_wrong<<<grid, block>>>(exact_, out_, outputs_of(*case_), case_->task == Task::histogram);
        must(cudaMemcpyFromSymbol(&wrong, wrong_outputs, sizeof(wrong)), "the kernel");
        return wrong == 0;
    }

    // In ascending order.
    std::vector<float> milliseconds(void* solve) {
        constexpr size_t most_runs = 7;
        constexpr float enough_ms = 25;
        std::vector<float> times;
        for (float total = 0; times.size() < most_runs && total < enough_ms; total += times.back()) {
            times.push_back(time_once(solve));
        }
        std::sort(times.begin(), times.end());
        return times;
    }

private:
    void work_out_on_host() const {
        std::vector<Exact> exact(outputs_of(*case_));
        if (case_->task == Task::histogram) {
            std::vector<unsigned char> data(case_->p);
            must(cudaMemcpy(data.data(), a_, data.size(), cudaMemcpyDeviceToHost), "reading the input");
            for (const unsigned char byte : data) exact[byte].sum += 1;
        } else {
            std::vector<float> x(case_->p);
            must(cudaMemcpy(x.data(), a_, x.size() * sizeof(float), cudaMemcpyDeviceToHost), "reading the input");
            Exact running;
            for (size_t at = 0; at < x.size(); ++at) {
                running.add(x[at]);
                exact[std::min(at, exact.size() - 1)] = running;
            }
        }
        must(cudaMemcpy(exact_, exact.data(), exact.size() * sizeof(Exact), cudaMemcpyHostToDevice), "cudaMemcpy");
    }

    void call(void* solve) const {
        using OneSize = void (*)(const void*, void*, int);
        using TwoSizes = void (*)(const float*, const float*, float*, int, int);
        using ThreeSizes = void (*)(const float*, const float*, float*, int, int, int);
        const Case& c = *case_;
        scratch_taken = 0;
        switch (c.task) {
            case Task::add:
            case Task::gemv: return reinterpret_cast<TwoSizes>(solve)(a_, b_, out_, c.p, c.q);
            case Task::matmul: return reinterpret_cast<ThreeSizes>(solve)(a_, b_, out_, c.p, c.q, c.r);
            case Task::conv3d: return reinterpret_cast<ThreeSizes>(solve)(a_, mask_, out_, c.p, c.q, c.r);
            case Task::reduce:
            case Task::scan:
            case Task::histogram: return reinterpret_cast<OneSize>(solve)(a_, out_, c.p);
        }
    }

    float time_once(void* solve) {
        // A hungry kernel leaves the card throttled for a moment.
        constexpr float longest_rest_ms = 10;
        std::this_thread::sleep_for(std::chrono::duration<float, std::milli>(std::min(last_ms_, longest_rest_ms)));
        hold<<<1, 1>>>(opened_, ++ticket_);
        evict<<<grid, block>>>(ballast_);
        cudaEventRecord(start_);
        call(solve);
        cudaEventRecord(stop_);
        *static_cast<volatile unsigned*>(opened_) = ticket_;
        must(cudaEventSynchronize(stop_), "a timed run");
        cudaEventElapsedTime(&last_ms_, start_, stop_);
        return last_ms_;
    }

    float* a_ = device_array<float>(capacity);
    float* b_ = device_array<float>(capacity);
    float* out_ = device_array<float>(capacity);
    Exact* exact_ = device_array<Exact>(capacity);
    float4* ballast_ = device_array<float4>(ballast_quads);
    float mask_[mask_taps];
    const Case* case_ = nullptr;
    unsigned* opened_ = nullptr;
    unsigned ticket_ = 0;
    float last_ms_ = 0;
    cudaEvent_t start_;
    cudaEvent_t stop_;
};

struct Job {
    const Case* timed_case;
    TimedKernel kernel;
};

void time_from(const std::vector<Job>& jobs, size_t& next) {
    Bench bench;
    for (; next < jobs.size(); ++next) {
        const auto& [timed_case, kernel] = jobs[next];
        bench.turn_to(*timed_case);
        alarm(seconds_for_a_kernel);
        const bool right = bench.is_right(kernel.solve);
        const std::vector<float> times = bench.milliseconds(kernel.solve);
        alarm(0);
        std::printf("%s\t%s\t%.5f\t%zu\t%.4f\t%s\n", kernel.name, timed_case->name, times[(times.size() - 1) / 2],
                    times.size(), times.back() / times.front() - 1, right ? "right" : "WRONG");
        std::fflush(stdout);
    }
}

}  // namespace

std::vector<TimedKernel>& timed_kernels() {
    static std::vector<TimedKernel> kernels;
    return kernels;
}

void* take_scratch(size_t bytes) {
    constexpr size_t alignment = 512;
    void* taken = scratch + scratch_taken;
    scratch_taken += (bytes + alignment - 1) / alignment * alignment;
    must(scratch_taken <= scratch_bytes ? cudaSuccess : cudaErrorMemoryAllocation, "taking scratch memory");
    return taken;
}

int main() {
    std::vector<Job> jobs;
    for (const Case& timed_case : cases) {
        for (const TimedKernel& kernel : timed_kernels()) {
            if (std::string(kernel.assignment) == timed_case.assignment) jobs.push_back({&timed_case, kernel});
        }
    }
    std::printf("name\tcase\tmilliseconds\truns\trange\toutput\n");
    std::fflush(stdout);

    // A fault ends a process's use of the card, so a new one goes on after the kernel that made it.
    constexpr int most_faults = 8;
    auto& next =
        *static_cast<size_t*>(mmap(nullptr, sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    int faults = 0;
    for (; faults < most_faults && next < jobs.size(); ++faults, ++next) {
        if (fork() == 0) {
            time_from(jobs, next);
            _exit(0);
        }
        wait(nullptr);
        if (next == jobs.size()) break;
        std::fprintf(stderr, "time_kernels: %s did not finish %s\n", jobs[next].kernel.name,
                     jobs[next].timed_case->name);
    }
    return faults == 0 ? 0 : 1;
}
