// A warp takes several rows at once, which share each load of x.
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* y, int rows, int cols) {
    const int first = (blockIdx.x * WARPS + threadIdx.x / 32) * ROWS, lane = threadIdx.x % 32;
    float sums[ROWS] = {};
    for (int col = lane; col < cols; col += 32) {
        const float factor = x[col];
        for (int r = 0; r < ROWS; ++r) {
            if (first + r < rows) sums[r] += a[static_cast<size_t>(first + r) * cols + col] * factor;
        }
    }
    for (int r = 0; r < ROWS; ++r) {
        for (int bit = 16; bit > 0; bit >>= 1) sums[r] += __shfl_xor_sync(~0U, sums[r], bit);
        if (lane == 0 && first + r < rows) y[first + r] = sums[r];
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + WARPS * ROWS - 1) / (WARPS * ROWS), 32 * WARPS>>>(a, x, y, rows, cols);
}
