// A warp per row in a 2-D block. Each lane keeps several independent sums, and a butterfly of shuffles adds them.
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* __restrict__ y, int rows,
                     int cols) {
    const int row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows) return;
    const float* line = a + static_cast<size_t>(row) * cols;
    SUM sums[SUMS] = {};
    for (int base = threadIdx.x; base < cols; base += 32 * SUMS) {
#pragma unroll
        for (int i = 0; i < SUMS; ++i) {
            const int col = base + 32 * i;
            if (col < cols) sums[i] += static_cast<SUM>(line[col]) * x[col];
        }
    }
    SUM total = sums[0];
    for (int i = 1; i < SUMS; ++i) total += sums[i];
    for (int bit = 1; bit < 32; bit <<= 1) total += __shfl_xor_sync(0xffffffff, total, bit);
    if (threadIdx.x == 0) y[row] = static_cast<float>(total);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + WARPS - 1) / WARPS, dim3(32, WARPS)>>>(a, x, y, rows, cols);
}
