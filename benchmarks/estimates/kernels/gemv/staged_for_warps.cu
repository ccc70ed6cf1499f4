// A warp per row, with x staged in shared memory by the whole block or by its first thread.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float piece[PIECE];
    const int row = blockIdx.x * WARPS + threadIdx.y, id = threadIdx.y * 32 + threadIdx.x;
    float sum = 0.0f;
    for (int base = 0; base < cols; base += PIECE) {
        const int count = min(PIECE, cols - base);
        if (!ONE_LOADS) {
            for (int i = id; i < count; i += 32 * WARPS) piece[i] = x[base + i];
        } else if (id == 0) {
            for (int i = 0; i < count; ++i) piece[i] = x[base + i];
        }
        __syncthreads();
        if (row < rows) {
            for (int i = threadIdx.x; i < count; i += 32) sum += a[row * cols + base + i] * piece[i];
        }
        __syncthreads();
    }
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half);
    if (threadIdx.x == 0 && row < rows) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + WARPS - 1) / WARPS, dim3(32, WARPS)>>>(a, x, y, rows, cols);
}
