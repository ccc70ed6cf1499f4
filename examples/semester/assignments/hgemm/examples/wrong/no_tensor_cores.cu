// Fails with missing_technique: the answers are right, but ordinary arithmetic makes them.

#include <cuda_fp16.h>

constexpr int SIDE = 16;

__global__ void hgemm(const __half* a, const __half* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * SIDE + threadIdx.y;
    const int col = blockIdx.x * SIDE + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += __half2float(a[row * k + i]) * __half2float(b[i * n + col]);
    c[row * n + col] = sum;
}

void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
    const dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    hgemm<<<grid, dim3(SIDE, SIDE)>>>(a, b, c, m, n, k);
}
