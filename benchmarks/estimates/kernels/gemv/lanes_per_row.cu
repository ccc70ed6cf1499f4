// A group of lanes shares a row, and adds its sums by shuffles.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    REAL sum = 0;
    if (row < rows) {
        for (int col = lane; col < cols; col += LANES) sum += static_cast<REAL>(a[row * cols + col]) * x[col];
    }
    for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step, LANES);
    if (row < rows && lane == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * LANES + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, rows, cols);
}
