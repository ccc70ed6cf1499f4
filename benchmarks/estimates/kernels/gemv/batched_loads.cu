// A warp per row, whose lanes ask for a batch of elements with a streaming hint before they use any.
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* __restrict__ y, int rows,
                     int cols) {
    const int lane = threadIdx.x, row = blockIdx.x * WARPS + threadIdx.y;
    if (row >= rows) return;
    const float* line = a + static_cast<size_t>(row) * cols;
    float sum = 0.0f;
    int first = 0;
    for (; first + 32 * BATCH <= cols; first += 32 * BATCH) {
        float batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) batch[i] = __ldcs(line + first + 32 * i + lane);
#pragma unroll
        for (int i = 0; i < BATCH; ++i) sum = fmaf(batch[i], __ldg(x + first + 32 * i + lane), sum);
    }
    for (int col = first + lane; col < cols; col += 32) sum = fmaf(line[col], x[col], sum);
    for (int offset = 16; offset > 0; offset >>= 1) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (lane == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + WARPS - 1) / WARPS, dim3(32, WARPS)>>>(a, x, y, rows, cols);
}
