// The warps of a fixed grid take rows in turn.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    for (int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32; row < rows; row += BLOCKS * BLOCK / 32) {
        float sum = 0.0f;
        for (int col = threadIdx.x % 32; col < cols; col += 32) sum += a[row * cols + col] * x[col];
        for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
        if (threadIdx.x % 32 == 0) y[row] = sum;
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<BLOCKS, BLOCK>>>(a, x, y, rows, cols);
}
