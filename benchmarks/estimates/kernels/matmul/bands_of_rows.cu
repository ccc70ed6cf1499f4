// One launch for each band of rows of c, with a flat block along each row and 64-bit indices.
__global__ void multiply_band(const float* a, const float* b, float* c, size_t n, size_t k) {
    const size_t row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= n) return;
    SUM sum = 0;
    for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = static_cast<float>(sum);
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    for (int top = 0; top < m; top += BAND) {
        const dim3 grid((n + THREADS - 1) / THREADS, m - top < BAND ? m - top : BAND);
        multiply_band<<<grid, THREADS>>>(a + top * k, b, c + top * n, n, k);
    }
}
