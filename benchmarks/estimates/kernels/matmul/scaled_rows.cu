// The i-k-j order of a processor's loops: a block adds scaled rows of b to its rows of c, kept in shared memory.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    extern __shared__ float lines[];
    const int top = blockIdx.x * ROWS;
    // A thread touches only its own columns, so there is no barrier.
    for (int col = threadIdx.x; col < n; col += THREADS) {
        for (int r = 0; r < ROWS; ++r) lines[r * n + col] = 0.0f;
    }
    for (int i = 0; i < k; ++i) {
        float scale[ROWS];
        for (int r = 0; r < ROWS; ++r) scale[r] = top + r < m ? a[(top + r) * k + i] : 0.0f;
        for (int col = threadIdx.x; col < n; col += THREADS) {
            const float value = b[i * n + col];
            for (int r = 0; r < ROWS; ++r) lines[r * n + col] += scale[r] * value;
        }
    }
    for (int r = 0; r < ROWS && top + r < m; ++r) {
        for (int col = threadIdx.x; col < n; col += THREADS) c[(top + r) * n + col] = lines[r * n + col];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<(m + ROWS - 1) / ROWS, THREADS, ROWS * n * sizeof(float)>>>(a, b, c, m, n, k);
}
