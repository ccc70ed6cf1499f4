// Kernels on bytes and halves, which share words with their neighbours.
#include <cuda_fp16.h>
#include <mma.h>

#include "kernel.cuh"

namespace wmma = nvcuda::wmma;

#define BYTE_KERNEL(name) extern "C" __global__ void name(const unsigned char* in, unsigned char* out, int n)

// Only the first `n` bytes are staged.
BYTE_KERNEL(staged_bytes) {
    __shared__ unsigned char tile[32];
    if (threadIdx.x < n) tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x];  // read tile
}

BYTE_KERNEL(first_bytes) {
    if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x];
}

BYTE_KERNEL(add_to_bytes) {
    if (threadIdx.x < n) out[threadIdx.x] += in[threadIdx.x];  // add
}

BYTE_KERNEL(all_raise_one_byte) { out[n] = 1; }

BYTE_KERNEL(spare_byte) {
    __shared__ unsigned char tile[32];
    const bool is_needed = threadIdx.x < n;
    if (is_needed) tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (!is_needed) tile[n] = in[threadIdx.x];
    __syncthreads();
    if (is_needed) out[threadIdx.x] = tile[n - 1 - threadIdx.x];
}

BYTE_KERNEL(bytes_without_barrier) {
    __shared__ unsigned char tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    out[threadIdx.x] = tile[63 - threadIdx.x];
}

// The first 16 rows of A, whose rows are `stride` apart, times the same as columns.
template <class Addend>
__device__ void half_product(const __half* a, float* out, int stride) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, Addend> ones;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(ones, 1.0f);
    wmma::load_matrix_sync(left, a, stride);  // tile
    wmma::load_matrix_sync(right, a, 16);
    wmma::mma_sync(sum, left, right, ones);
    wmma::store_matrix_sync(out, sum, 16, wmma::mem_row_major);
}

extern "C" __global__ void onto_floats(const __half* a, float* out, int stride) { half_product<float>(a, out, stride); }
extern "C" __global__ void onto_halves(const __half* a, float* out, int stride) {
    half_product<__half>(a, out, stride);
}

extern "C" __global__ void fragments_only(const __half*, float* out, int) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> zeros;
    wmma::fill_fragment(zeros, 0.0f);
    wmma::store_matrix_sync(out, zeros, 16, wmma::mem_row_major);
}
