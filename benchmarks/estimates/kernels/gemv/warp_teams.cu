// A team of warps shares each of a block's rows, and reads it as float2 where its length allows.
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* y, int rows, int cols) {
    __shared__ SUM warp_sums[ROWS][WARPS];
    const int t = threadIdx.x, row = blockIdx.x * ROWS + threadIdx.y;
    SUM sum = 0;
    if (row < rows && cols % 2 == 0) {
        const float2* pairs = reinterpret_cast<const float2*>(a + row * cols);
        for (int at = t; at < cols / 2; at += 32 * WARPS) {
            const float2 p = pairs[at], q = reinterpret_cast<const float2*>(x)[at];
            sum += static_cast<SUM>(p.x) * q.x + static_cast<SUM>(p.y) * q.y;
        }
    } else if (row < rows) {
        for (int col = t; col < cols; col += 32 * WARPS) sum += static_cast<SUM>(a[row * cols + col]) * x[col];
    }
    for (int bit = 1; bit < 32; bit *= 2) sum += __shfl_xor_sync(0xffffffff, sum, bit);
    if (t % 32 == 0) warp_sums[threadIdx.y][t / 32] = sum;
    __syncthreads();
    if (t != 0 || row >= rows) return;
    for (int warp = 1; warp < WARPS; ++warp) sum += warp_sums[threadIdx.y][warp];
    y[row] = static_cast<float>(sum);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + ROWS - 1) / ROWS, dim3(32 * WARPS, ROWS)>>>(a, x, y, rows, cols);
}
