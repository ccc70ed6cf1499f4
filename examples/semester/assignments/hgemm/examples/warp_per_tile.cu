// One warp for each 16 x 16 tile of c. Tiles pass through shared memory, where they are padded with zeros.

#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int SIDE = 16;
constexpr int WARP = 32;

__device__ void load_tile(__half* tile, const __half* matrix, int rows, int cols, int top, int left) {
    for (int at = threadIdx.x; at < SIDE * SIDE; at += WARP) {
        const int row = top + at / SIDE;
        const int col = left + at % SIDE;
        tile[at] = row < rows && col < cols ? matrix[row * cols + col] : __float2half(0.0f);
    }
}

__global__ void hgemm(const __half* a, const __half* b, float* c, int m, int n, int k) {
    __shared__ __align__(32) __half a_tile[SIDE * SIDE];
    __shared__ __align__(32) __half b_tile[SIDE * SIDE];
    __shared__ __align__(32) float c_tile[SIDE * SIDE];
    const int top = blockIdx.y * SIDE;
    const int left = blockIdx.x * SIDE;

    wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, __half, wmma::row_major> a_part;
    wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, __half, wmma::row_major> b_part;
    wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float> sums;
    wmma::fill_fragment(sums, 0.0f);
    for (int done = 0; done < k; done += SIDE) {
        load_tile(a_tile, a, m, k, top, done);
        load_tile(b_tile, b, k, n, done, left);
        __syncthreads();
        wmma::load_matrix_sync(a_part, a_tile, SIDE);
        wmma::load_matrix_sync(b_part, b_tile, SIDE);
        wmma::mma_sync(sums, a_part, b_part, sums);
        __syncthreads();
    }

    wmma::store_matrix_sync(c_tile, sums, SIDE, wmma::mem_row_major);
    __syncthreads();
    for (int at = threadIdx.x; at < SIDE * SIDE; at += WARP) {
        const int row = top + at / SIDE;
        const int col = left + at % SIDE;
        if (row < m && col < n) c[row * n + col] = c_tile[at];
    }
}

void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    hgemm<<<grid, WARP>>>(a, b, c, m, n, k);
}
