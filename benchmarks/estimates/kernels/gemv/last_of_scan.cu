// A block per row runs a prefix sum over its threads' sums, with two barriers a step, and keeps the last value.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ REAL sums[THREADS];
    const int t = threadIdx.x, row = blockIdx.x;
    REAL sum = 0;
    for (int col = t; col < cols; col += THREADS) sum += static_cast<REAL>(a[row * cols + col]) * x[col];
    for (int gap = 1; gap < THREADS; gap *= 2) {
        sums[t] = sum;
        __syncthreads();
        if (t >= gap) sum += sums[t - gap];
        __syncthreads();
    }
    if (t == THREADS - 1) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, THREADS>>>(a, x, y, cols); }
