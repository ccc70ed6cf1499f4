// One thread per element of c, found from a flat id. A block lies along one row of c, so its warps share a row of a
// but no part of b.

#ifndef BX
#define BX 256
#endif

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id < m * n) {
        const int row = id / n, col = id % n;
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + col];
        }
        c[id] = sum;
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<(m * n + BX - 1) / BX, BX>>>(a, b, c, m, n, k);
}
