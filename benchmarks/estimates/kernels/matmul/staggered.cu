// Each row starts its sum at a different term, and wraps round by a remainder or by a comparison.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    const int start = threadIdx.y % k;
    float sum = 0.0f;
    for (int step = start; step < start + k; ++step) {
        const int i = WRAP_BY_DIVISION ? step % k : step - (step >= k ? k : 0);
        sum += a[row * k + i] * b[i * n + col];
    }
    c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + 32 - 1) / 32, (m + 8 - 1) / 8), dim3(32, 8)>>>(a, b, c, m, n, k);
}
