#pragma once

// Most test kernels share one signature, with `n` elements in each array. A comment that ends a line is a marker, by
// which tests name that line.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

constexpr unsigned full_warp = 0xFFFFFFFF;

__device__ inline int global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline float warp_sum(float value) {
    for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(full_warp, value, step);
    return value;
}
