// Wrong kernels that may well give the right output. Most are near twins of those in idioms.cu.
#include "kernel.cuh"

KERNEL(no_barrier_after_stores) {
    __shared__ float staged[64];
    staged[threadIdx.x] = in[threadIdx.x];        // stage
    out[threadIdx.x] = staged[threadIdx.x ^ 32];  // use
}

// In the emulator's order the writing warp comes first, and the output is right.
KERNEL(lucky_order) {
    __shared__ float scale;
    if (threadIdx.x == 0) scale = in[0];                                          // first
    if (threadIdx.x >= 32) out[threadIdx.x - 32] = *static_cast<float*>(&scale);  // later
}

KERNEL(single_buffered) {
    __shared__ float staged[64];
    float sum = 0;
    for (int step = 0; step < n / 64; ++step) {
        staged[threadIdx.x] = in[step * 64 + threadIdx.x];  // refill
        __syncthreads();
        sum += staged[63 - threadIdx.x];  // read
    }
    out[threadIdx.x] = sum;
}

// Unrolled, each read has a fixed address, as the loads that the compiler adds do.
KERNEL(unrolled_single_buffer) {
    __shared__ float staged[64];
    float sum = 0;
    for (int step = 0; step < n / 64; ++step) {
        staged[threadIdx.x] = in[step * 64 + threadIdx.x];  // refill
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 64; ++i) sum += staged[i] * in[i];  // read
    }
    out[threadIdx.x] = sum;
}

// As with a lifted load, the result is first read in a later loop. But there every thread uses it.
KERNEL(scale_read_early) {
    __shared__ float cells[32];
    if (threadIdx.x < 32) cells[threadIdx.x] = in[threadIdx.x];  // set
    const float scale = 1 / cells[0];                            // early
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * scale;
}

KERNEL(range_tested_early) {
    __shared__ float cells[64];
    if (threadIdx.x < n) cells[threadIdx.x] = in[threadIdx.x];  // set
    if (cells[0] < 0 && cells[0] > -n) out[threadIdx.x] = 1;    // early
}

KERNEL(lockstep_assumed) {
    __shared__ float staged[32];
    staged[threadIdx.x] = in[threadIdx.x];        // own
    out[threadIdx.x] = staged[31 - threadIdx.x];  // mirror
}

KERNEL(syncwarp_between_warps) {
    __shared__ float staged[64];
    staged[threadIdx.x] = in[threadIdx.x];  // own
    __syncwarp();
    if (threadIdx.x >= 32) out[threadIdx.x - 32] = staged[threadIdx.x - 32];  // other warp
}

KERNEL(disjoint_syncwarps) {
    __shared__ float value;
    if (threadIdx.x == 0) value = in[0];  // write
    __syncwarp(threadIdx.x < 16 ? 0x0000FFFF : 0xFFFF0000);
    out[threadIdx.x] = value;  // read
}

// The writer's own warp has read the word last and then synchronised. The other warp's read must not be forgotten.
KERNEL(earlier_reader) {
    __shared__ float value;
    if (threadIdx.x == 63) value = in[0];
    __syncthreads();
    out[threadIdx.x] = value;  // read
    __syncwarp();
    if (threadIdx.x == 0) value = in[1];  // overwrite
}

KERNEL(rival_stores_are_read) {
    __shared__ float value;
    value = in[threadIdx.x];  // rivals
    __syncthreads();
    out[threadIdx.x] = value;
}

// Two threads store one thing, but the others may read before either has.
KERNEL(repeated_store_read_early) {
    __shared__ float value;
    if (threadIdx.x < 2) value = in[0];                    // both
    if (threadIdx.x >= 32) out[threadIdx.x - 32] = value;  // early
}

KERNEL(partial_sums_to_one_element) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) out[0] = sum;  // each warp
}

KERNEL(comparisons_to_one_element) {
    out[0] = in[threadIdx.x] < 1000;  // always true
}

KERNEL(volatile_integers_without_barrier) {
    __shared__ int partial[64];
    partial[threadIdx.x] = in[threadIdx.x];                                  // plain
    if (threadIdx.x == 0) out[0] = static_cast<volatile int*>(partial)[32];  // volatile
}

KERNEL(blocks_share_output) {
    out[threadIdx.x] = in[global_id()];  // no block index
}

KERNEL(cleared_by_one_block) {
    if (global_id() == 0) out[0] = 0;  // clear
    __syncthreads();
    atomicAdd(out, in[global_id()]);  // add
}

KERNEL(sum_read_early) {
    __shared__ float sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[threadIdx.x]);    // add
    if (threadIdx.x == 0) out[0] = sum;  // early
}

KERNEL(volatile_without_barrier) {
    __shared__ float partial[64];
    partial[threadIdx.x] = in[threadIdx.x];                                    // plain
    if (threadIdx.x == 0) out[0] = static_cast<volatile float*>(partial)[32];  // volatile
}

__device__ float partials[64];
__device__ unsigned tickets;

KERNEL(handoff_without_fence) {
    partials[blockIdx.x] = in[blockIdx.x];                              // partial
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) out[0] = partials[0];  // gather
}

KERNEL(fence_before_the_write) {
    __threadfence();
    partials[blockIdx.x] = in[blockIdx.x];                              // partial
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) out[0] = partials[0];  // gather
}

KERNEL(race_behind_a_gap) {
    __shared__ unsigned staged[64];
    unsigned value;
    asm volatile("vadd.u32.u32.u32 %0, %1, 1;" : "=r"(value) : "r"(threadIdx.x));  // gap
    staged[threadIdx.x] = value;                                                   // stage
    out[threadIdx.x] = staged[threadIdx.x ^ 32];                                   // use
}

KERNEL(branches_on_a_gap) {
    unsigned index;
    asm volatile("vadd.u32.u32.u32 %0, %1, 0;" : "=r"(index) : "r"(threadIdx.x));  // gap
    out[index] = 0;
}

KERNEL(unset_sum) {
    float sum;
    for (int i = 0; i < n; ++i) sum += in[i];  // sum
    out[threadIdx.x] = sum;                    // store
}

KERNEL(unset_unrolled_sum) {
    float sum;
    for (int i = 0; i < 4; ++i) sum += in[i] * in[i + 9];  // sum
    out[threadIdx.x] = sum;                                // store
}

KERNEL(unset_times_zero) {
    __shared__ float staged[32];
    if (threadIdx.x < 30) staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    const float product = staged[31 - threadIdx.x] * (threadIdx.x < 2 ? 0 : in[0]);  // halo
    out[threadIdx.x] = product;                                                      // store
}

KERNEL(unset_local) {
    float sums[8];
    for (int i = 0; i < n; ++i) sums[int(in[i]) & 7] += 1;  // count
    out[threadIdx.x] = sums[threadIdx.x % 8];
}

KERNEL(adds_to_output) {
    out[threadIdx.x] += in[threadIdx.x];  // add
}

KERNEL(adds_atomically) {
    atomicAdd(out, in[threadIdx.x]);  // atomic
}

KERNEL(adds_one) {
    out[threadIdx.x] = in[threadIdx.x] + 1;  // add one
}

KERNEL(unset_index) {
    __shared__ int places[32];
    if (threadIdx.x > 0) places[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = in[places[31 - threadIdx.x]];  // index
}

KERNEL(unset_condition) {
    __shared__ int flags[32];
    if (threadIdx.x > 0) flags[threadIdx.x] = n;
    __syncthreads();
    if (flags[31 - threadIdx.x] > 0) out[threadIdx.x] = 1;  // condition
}

KERNEL(shuffle_from_absent) {
    if (threadIdx.x >= n) return;
    out[threadIdx.x] = warp_sum(in[threadIdx.x]);  // store
}

KERNEL(mask_too_wide) {
    float value = in[threadIdx.x];
    if (threadIdx.x < 2) value = __shfl_xor_sync(full_warp, value, 1);  // wide mask
    __syncthreads();
    out[threadIdx.x] = value;
}

KERNEL(barrier_for_one_warp) {
    if (threadIdx.x < 32) __syncthreads();  // guarded
    out[threadIdx.x] = in[threadIdx.x];
    __syncthreads();  // common
}

KERNEL(barrier_in_uneven_loop) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        sum += in[i];
        __syncthreads();  // in loop
    }
    out[threadIdx.x] = sum;
    __syncthreads();  // after loop
}

KERNEL(bad_index_beside_race) {
    const int index = in[static_cast<int>(threadIdx.x) - 1];  // before
    out[0] += in[index & 7];                                  // shared sum
}

KERNEL(bad_index_before_barrier) {
    __shared__ float staged[64];
    const int index = in[static_cast<int>(threadIdx.x) - 1];  // before
    staged[threadIdx.x] = in[index & 7];
    const float neighbour = __shfl_xor_sync(full_warp, staged[threadIdx.x], 1);
    __syncthreads();
    if (staged[0] > neighbour) out[threadIdx.x] = 1;
}

KERNEL(peeks_before_maximum) {
    const int value = in[threadIdx.x];
    int* greatest = reinterpret_cast<int*>(out);
    if (threadIdx.x == 0) *greatest = 0;
    __syncthreads();
    if (*greatest < value) {         // peek
        atomicMax(greatest, value);  // maximum
    }
}
