// A thread per output, which keeps its sum in c.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    c[row * n + col] = 0.0f;
    for (int i = 0; i < k; ++i) c[row * n + col] += a[row * k + i] * b[i * n + col];
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + BX - 1) / BX, (m + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k);
}
