// A block per row. Its tree picks threads by remainder (0), packs them at a stride (1), or folds halves (2).
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float sums[BLOCK];
    const int t = threadIdx.x;
    float sum = 0.0f;
    for (int col = t; col < cols; col += BLOCK) sum += a[blockIdx.x * cols + col] * x[col];
    sums[t] = sum;
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        if (TREE == 0 && t % (2 * step) == 0) sums[t] += sums[t + step];
        if (TREE == 1 && 2 * step * t < BLOCK) sums[2 * step * t] += sums[2 * step * t + step];
        const int half = BLOCK >> __ffs(step);
        if (TREE == 2 && t < half) sums[t] += sums[t + half];
        __syncthreads();
    }
    if (t == 0) y[blockIdx.x] = sums[0];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, BLOCK>>>(a, x, y, cols); }
