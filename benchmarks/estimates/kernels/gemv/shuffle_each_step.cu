// A warp per row that reduces after every 32 terms, and not once at the end.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int start = 0; start < cols; start += 32) {
        const int col = start + threadIdx.x % 32;
        float term = col < cols ? a[row * cols + col] * x[col] : 0.0f;
        for (int step = 16; step > 0; step /= 2) term += __shfl_down_sync(0xffffffff, term, step);
        sum += term;
    }
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * 32 + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, rows, cols);
}
