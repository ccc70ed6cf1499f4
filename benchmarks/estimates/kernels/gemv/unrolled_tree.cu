// A block takes a few rows in turn. It adds two terms a step, and its unrolled tree ends in one warp's shuffles.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float sums[THREADS];
    const int t = threadIdx.x, first = blockIdx.x * ROWS;
    for (int row = first; row < min(first + ROWS, rows); ++row) {
        float sum = 0.0f;
        for (int col = t; col < cols; col += 2 * THREADS) {
            sum += a[row * cols + col] * x[col];
            if (col + THREADS < cols) sum += a[row * cols + col + THREADS] * x[col + THREADS];
        }
        sums[t] = sum;
        __syncthreads();
#pragma unroll
        for (int half = THREADS / 2; half >= 64; half /= 2) {
            if (t < half) sums[t] = sum = sum + sums[t + half];
            __syncthreads();
        }
        if (t < 32) {
            sum += sums[t + 32];
            for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
            if (t == 0) y[row] = sum;
        }
        __syncthreads();
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + ROWS - 1) / ROWS, THREADS>>>(a, x, y, rows, cols);
}
