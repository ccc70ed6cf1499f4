// A thread keeps one element of x and walks down its column. Each warp, or each thread, adds to y atomically.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int col = blockIdx.y * THREADS + threadIdx.x, first = blockIdx.x * ROWS;
    const int end = min(first + ROWS, rows);
    const float factor = col < cols ? x[col] : 0.0f;
    for (int row = first; row < end; ++row) {
        float term = col < cols ? a[row * cols + col] * factor : 0.0f;
        if (SHUFFLED) {
            for (int offset = 16; offset > 0; offset /= 2) term += __shfl_down_sync(0xffffffff, term, offset);
        }
        if (col < cols && (!SHUFFLED || threadIdx.x % 32 == 0)) atomicAdd(&y[row], term);
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<dim3((rows + ROWS - 1) / ROWS, (cols + THREADS - 1) / THREADS), THREADS>>>(a, x, y, rows, cols);
}
