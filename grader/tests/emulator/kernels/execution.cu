// Right kernels that between them use each part of the language.
#include <cassert>
#include <cstdio>

#include "kernel.cuh"

extern "C" __global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[16][16], right[16][16];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int base = 0; base < k; base += 16) {
        left[y][x] = row < m && base + x < k ? a[row * k + base + x] : 0;
        right[y][x] = col < n && base + y < k ? b[(base + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < 16; ++i) sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

KERNEL(collatz) {
    int steps = 0;
    for (unsigned value = global_id() + 1; value != 1; ++steps) {
        if (value % 2 == 0) {
            value /= 2;
            continue;
        }
        if (steps > 100) break;
        value = 3 * value + 1;
    }
    out[global_id()] = steps + 1000 * __popc(__activemask());
}

KERNEL(switch_on_lane) {
    const int i = global_id();
    switch (i % 7) {
        case 0: out[i] = in[i]; break;
        case 1: out[i] = -in[i]; return;
        case 2: out[i] = fabsf(in[i]); break;
        case 3: out[i] = in[i] / 4; break;
        case 4: out[i] = in[n - 1 - i]; break;
        default: out[i] = i;
    }
}

KERNEL(dynamic_reverse) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = staged[n - 1 - threadIdx.x];
}

KERNEL(local_sort) {
    float values[8];
    const int i = global_id();
    for (int j = 0; j < 8; ++j) {
        int at = j;
        for (; at > 0 && values[at - 1] > in[(i + j) % n]; --at) values[at] = values[at - 1];
        values[at] = in[(i + j) % n];
    }
    out[i] = values[i % 8];
}

__device__ float table[4] = {10, 20, 30, 40};
__device__ float* table_tail = table + 1;
__constant__ short offsets[3] = {-1, -2, 3};
__constant__ float uploaded[2];

KERNEL(module_variables) {
    const int i = global_id();
    out[i] = table_tail[i % 3] + offsets[i % 3] + uploaded[i % 2];
}

__device__ __noinline__ float through(const float* anywhere) { return *anywhere; }

KERNEL(generic_pointers) {
    __shared__ float shared[32];
    const int i = threadIdx.x;
    float local = 3 * i;
    shared[i] = 2 * i;
    const float* choices[] = {in + i, shared + i, &local, table};
    out[i] = through(choices[i % 4]);
}

struct Pair {
    char tag;
    double value;
};

__device__ __noinline__ Pair fibonacci(Pair depth) {
    if (depth.tag < 2) return {0, depth.value * depth.tag};
    const double first = fibonacci({char(depth.tag - 1), depth.value}).value;
    return {0, first + fibonacci({char(depth.tag - 2), depth.value}).value};
}

KERNEL(recursion) { out[global_id()] = fibonacci({char(global_id() % 10), 0.5}).value; }

__device__ float twice(float x) { return 2 * x; }
__device__ float square(float x) { return x * x; }
__device__ float (*functions[])(float) = {twice, square};

struct Shape {
    __device__ virtual float sides() const = 0;
};
struct Triangle : Shape {
    __device__ float sides() const override { return 3; }
};
struct Square : Shape {
    __device__ float sides() const override { return 4; }
};

KERNEL(indirect_calls) {
    const int i = global_id();
    Triangle triangle;
    Square square;
    const Shape* shapes[] = {&triangle, &square};
    out[i] = functions[i % 2](in[i]) + shapes[i / 2 % 2]->sides();
}

struct Weights {
    float values[6];
};

extern "C" __global__ void struct_parameter(float* out, signed char bias, Weights weights) {
    out[threadIdx.x] = weights.values[threadIdx.x % 6] + bias;
}

KERNEL(narrow_and_wide) {
    __shared__ __align__(16) signed char bytes[128];
    const int i = threadIdx.x;
    const float4 four = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<char4*>(bytes)[i] = make_char4(four.x, four.y, four.z, four.w);
    __syncwarp();
    reinterpret_cast<float4*>(out)[i] = {float(bytes[127 - 4 * i]), float(bytes[126 - 4 * i]),
                                         float(bytes[125 - 4 * i]), float(bytes[124 - 4 * i])};
}

KERNEL(warp_scan) {
    float value = in[global_id()];
    for (int step = 1; step < 32; step *= 2) {
        const float below = __shfl_up_sync(full_warp, value, step);
        if (threadIdx.x % 32 >= step) value += below;
    }
    out[global_id()] = value;
}

KERNEL(shuffle_across_branches) {
    if (threadIdx.x % 2 == 0) {
        out[threadIdx.x] = __shfl_xor_sync(full_warp, in[threadIdx.x], 1);
    } else {
        atomicExch(&out[threadIdx.x], __shfl_xor_sync(full_warp, -in[threadIdx.x], 1));
    }
}

KERNEL(block_votes) {
    const int i = threadIdx.x;
    out[i] = __syncthreads_count(i % 3 == 0) + 100 * !!__syncthreads_or(i == 40) + 1000 * !!__syncthreads_and(i != 40);
}

KERNEL(named_barriers) {
    __shared__ float handed[32];
    if (threadIdx.x >= 32) {
        handed[threadIdx.x - 32] = in[threadIdx.x - 32];
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[threadIdx.x] = handed[31 - threadIdx.x];
    }
}

// Each warp waits for the one after it, which the emulator starts later.
KERNEL(warps_in_reverse) {
    __shared__ volatile int turn;
    if (threadIdx.x == 0) turn = 3;
    __syncthreads();
    const int warp = threadIdx.x / 32;
    while (turn != warp) {
    }
    __threadfence_block();
    out[threadIdx.x] = warp == 3 ? 1 : out[threadIdx.x + 32] + 1;
    __threadfence_block();
    __syncwarp();
    if (threadIdx.x % 32 == 0) turn = warp - 1;
}

extern "C" __global__ void locked_sum(const float* in, volatile float* sum, int* lock) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *sum = *sum + in[global_id()];
    __threadfence();
    atomicExch(lock, 0);
}

extern "C" __global__ void grid_barrier(float* out, float* staged, unsigned* arrived) {
    staged[global_id()] = global_id();
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (*static_cast<volatile unsigned*>(arrived) < gridDim.x) {  // grid wait
        }
    }
    __syncthreads();
    out[global_id()] = __ldcg(&staged[gridDim.x * blockDim.x - 1 - global_id()]);
}

KERNEL(timed_wait) {
    for (const long long start = clock64(); clock64() - start < 100000;) {
    }
    out[threadIdx.x] = 1;
}

KERNEL(one_thread_for_all) {
    for (int i = 0; i < n; ++i) out[i] = in[i] + 1;
}

KERNEL(guarded_copy) {
    if (global_id() < n) out[global_id()] = in[global_id()];
}

KERNEL(maths_library) {
    const float x = in[threadIdx.x] + 0.25f;
    const float results[] = {sinf(x * 1e6f), expf(x),         logf(fabsf(x)),       powf(fabsf(x), 1.5f),
                             erff(x / 8),    atan2f(x, 3.0f), float(cos(x * 1e10)), float(tgamma(double(x)))};
    out[threadIdx.x] = results[threadIdx.x % 8];
}

KERNEL(prints) {
    printf("%d|%5.2f|%-4s|%c|%llx|%%|%03u|%*d|%hhd|%e\n", -int(threadIdx.x), in[1], "ab", 'z', 1ULL << 40, 7U, 3, 5,
           255, 1.5);
}

KERNEL(asserts) {
    assert(threadIdx.x < n);  // assertion
}

KERNEL(traps) {
    if (threadIdx.x == 2) __trap();  // trap
}

__device__ __noinline__ int bottomless(int depth) {
    return depth < 0 ? 0 : bottomless(depth + 1) * 3 + depth / 7;  // recursive call
}

KERNEL(overflows_stack) { out[0] = bottomless(n); }

KERNEL(allocates) {
    if (threadIdx.x >= n) *static_cast<float**>(static_cast<void*>(out)) = static_cast<float*>(malloc(4));  // malloc
}
