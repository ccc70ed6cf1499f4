// Warps take the matrix as a flat array and find rows by division. A segmented shuffle sum ends in an atomic a row.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int lane = threadIdx.x % 32;
    for (int step = 0; step < STEPS; ++step) {
        const int at = (blockIdx.x * STEPS + step) * THREADS + threadIdx.x, row = at / cols, col = at % cols;
        float sum = row < rows ? a[at] * x[col] : 0.0f;
        for (int gap = 1; gap < 32; gap *= 2) {
            const float other = __shfl_down_sync(0xffffffff, sum, gap);
            if (lane + gap < 32 && col + gap < cols) sum += other;
        }
        if (row < rows && (lane == 0 || col == 0)) atomicAdd(&y[row], sum);
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, sizeof(float) * rows);
    gemv<<<(rows * cols + THREADS * STEPS - 1) / (THREADS * STEPS), THREADS>>>(a, x, y, rows, cols);
}
