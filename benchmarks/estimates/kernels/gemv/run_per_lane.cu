// A warp per row, in which each lane takes one unbroken run of it.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows) return;
    const int run = (cols + 32 - 1) / 32;
    const int first = threadIdx.x % 32 * run;
    float sum = 0.0f;
    for (int col = first; col < min(first + run, cols); ++col) sum += a[row * cols + col] * x[col];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * 32 + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, rows, cols);
}
