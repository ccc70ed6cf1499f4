// cp.async fills later tiles while the block works on this one.
#include <cuda_pipeline.h>

constexpr int tile = 16 * EACH;

__device__ void fetch(float* to, const float* matrix, int row, int col, int rows, int cols) {
    if (row < rows && col < cols) {
        __pipeline_memcpy_async(to, matrix + row * cols + col, sizeof(float));
    } else {
        *to = 0.0f;
    }
}

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[STAGES][tile][DEPTH];
    __shared__ float right[STAGES][DEPTH][tile];
    const int top = blockIdx.y * tile, first = blockIdx.x * tile, tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    const auto fill = [&](int step) {
        for (int at = threadIdx.x; at < tile * DEPTH; at += 256) {
            fetch(&left[step % STAGES][at / DEPTH][at % DEPTH], a, top + at / DEPTH, step * DEPTH + at % DEPTH, m, k);
            fetch(&right[step % STAGES][at / tile][at % tile], b, step * DEPTH + at / tile, first + at % tile, k, n);
        }
        __pipeline_commit();
    };
    float sums[EACH][EACH] = {};
    for (int step = 0; step < STAGES - 1; ++step) fill(step);
    for (int step = 0; step * DEPTH < k; ++step) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        fill(step + STAGES - 1);
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            for (int r = 0; r < EACH; ++r) {
                for (int s = 0; s < EACH; ++s)
                    sums[r][s] += left[step % STAGES][ty + 16 * r][i] * right[step % STAGES][i][tx + 16 * s];
            }
        }
    }
    __pipeline_wait_prior(0);
#pragma unroll
    for (int r = 0; r < EACH; ++r) {
#pragma unroll
        for (int s = 0; s < EACH; ++s) {
            const int row = top + ty + 16 * r, col = first + tx + 16 * s;
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + tile - 1) / tile, (m + tile - 1) / tile), 256>>>(a, b, c, m, n, k);
}
