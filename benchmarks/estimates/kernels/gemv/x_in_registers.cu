// A warp holds 32 * HELD values of x in registers and reuses them for ROWS rows. Long rows are joined by atomics.
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* __restrict__ y, int rows,
                     int cols) {
    const int lane = threadIdx.x, first = blockIdx.y * 32 * HELD + lane,
              top = (blockIdx.x * WARPS + threadIdx.y) * ROWS;
    float held[HELD];
#pragma unroll
    for (int i = 0; i < HELD; ++i) held[i] = first + 32 * i < cols ? x[first + 32 * i] : 0.0f;
    for (int row = top; row < min(rows, top + ROWS); ++row) {
        float cells[HELD], sum = 0.0f;
#pragma unroll
        for (int i = 0; i < HELD; ++i) cells[i] = first + 32 * i < cols ? a[row * cols + first + 32 * i] : 0.0f;
#pragma unroll
        for (int i = 0; i < HELD; ++i) sum += cells[i] * held[i];
        for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
        if (lane == 0) {
            if (gridDim.y == 1) {
                y[row] = sum;
            } else {
                atomicAdd(&y[row], sum);
            }
        }
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const dim3 grid((rows + WARPS * ROWS - 1) / (WARPS * ROWS), (cols + 32 * HELD - 1) / (32 * HELD));
    if (grid.y > 1) cudaMemset(y, 0, sizeof(float) * rows);
    gemv<<<grid, dim3(32, WARPS)>>>(a, x, y, rows, cols);
}
