// The example flat.cu, with several rows for each thread, which share its loads of b.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const int first = id / n * ROWS, col = id % n;
    if (first >= m) return;
    float sums[ROWS] = {};
    for (int i = 0; i < k; ++i) {
        const float value = b[i * n + col];
        for (int r = 0; r < ROWS; ++r) sums[r] += a[min(first + r, m - 1) * k + i] * value;
    }
    for (int r = 0; r < ROWS; ++r) {
        if (first + r < m) c[(first + r) * n + col] = sums[r];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<((m + ROWS - 1) / ROWS * n + 255) / 256, 256>>>(a, b, c, m, n, k);
}
