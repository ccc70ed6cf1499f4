// One warp per row. Shuffles add the lanes' sums, so there is no shared memory and no barrier to wait at.

#ifndef BY
#define BY 8  // Warps, and so rows, per block.
#endif

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int lane = threadIdx.x;
    const int row = blockIdx.x * BY + threadIdx.y;
    if (row >= rows) return;

    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32) {
        sum += a[row * cols + col] * x[col];
    }
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xffffffff, sum, half);
    if (lane == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BY - 1) / BY, dim3(32, BY)>>>(a, x, y, rows, cols);
}
