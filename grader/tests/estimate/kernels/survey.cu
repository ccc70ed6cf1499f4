#include "../../emulator/kernels/kernel.cuh"

KERNEL(copy) {
    const int i = global_id();
    if (i < n) out[i] = in[i];
}

KERNEL(copy_columns) {
    const int i = global_id() % 4096 * 4096 + global_id() / 4096;
    const float value = in[i];  // scattered load
    out[i] = value;             // scattered store
}

KERNEL(stride_through) {
    for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) {
        const float value = in[i];  // load
        out[i] = value;             // store
    }
}

KERNEL(nested_with_barriers) {
    __shared__ float tile[64];
    float sum = 0;
    for (int pass = 0; pass < n; ++pass) {
        tile[threadIdx.x] = sum;
        __syncthreads();
        for (int i = n; i > 0; i -= 3) sum += in[i + threadIdx.x] * tile[63 - threadIdx.x];
        __syncthreads();
    }
    out[global_id()] = sum;
}

KERNEL(triangle) {
    float sum = 0;
    for (int i = 0; i <= blockIdx.x; ++i) sum += in[i * 32 + threadIdx.x];
    out[global_id()] = sum;
}

KERNEL(rows_above) {
    const int i = (blockIdx.y + 1) * n + global_id();
    out[i] = in[i] + in[i - n];
}

KERNEL(read_twice) {
    float sum = 0;
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) {
#pragma unroll 1
        for (int i = 0; i < n; ++i) sum = sum * pass + in[i * 32 + threadIdx.x];
    }
    out[threadIdx.x] = sum;
}

template <int RowLength>
__device__ void sum_shared_row(const float* in, float* out) {
    __shared__ float tile[32][RowLength];
    tile[threadIdx.x][0] = in[threadIdx.x];  // column
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 32; ++i) sum += tile[blockIdx.x][i];
    out[threadIdx.x] = sum;
}

KERNEL(aligned_row) { sum_shared_row<32>(in, out); }
KERNEL(padded_row) { sum_shared_row<33>(in, out); }

KERNEL(sum_unrolled) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += in[i * 32 + threadIdx.x];
    out[threadIdx.x] = sum;
}

KERNEL(sum_rolled) {
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < n; ++i) sum += in[i * 32 + threadIdx.x];
    out[threadIdx.x] = sum;
}

KERNEL(copy_in_loop) {
    for (int i = 0; i < n; ++i) out[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x];
}

KERNEL(sum_into_one) {
    const float value = in[global_id()];
    atomicAdd(out, value);  // atomic
}

KERNEL(store_positive) {
    for (int i = 0; i < n; ++i) {
        if (in[i * 32] > 0) out[i * 32 + threadIdx.x] = 1;
    }
}

KERNEL(take_from_queue) {
    for (int item = atomicAdd(reinterpret_cast<int*>(out), 1); item < n;
         item = atomicAdd(reinterpret_cast<int*>(out), 1)) {
        out[1 + item] = in[item];
    }
}

KERNEL(in_doubles) {
    double value = in[global_id()];
    for (int i = 0; i < n; ++i) value = value * 0.5 + 1;  // doubles
    out[global_id()] = value;
}
