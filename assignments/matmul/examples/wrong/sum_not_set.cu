// Fails with uninitialized: sum never starts at zero.

constexpr int BX = 16, BY = 16;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < m && col < n) {
        float sum;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + col];
        }
        c[row * n + col] = sum;  // <- here
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 block(BX, BY);
    const dim3 grid((n + BX - 1) / BX, (m + BY - 1) / BY);
    matmul<<<grid, block>>>(a, b, c, m, n, k);
}
