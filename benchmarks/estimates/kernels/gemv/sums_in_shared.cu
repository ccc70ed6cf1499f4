// A group of lanes shares a row. Each keeps its sum in volatile shared memory, and they fold those with no shuffles.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ volatile float sums[THREADS];
    const int t = threadIdx.x, lane = t % LANES, row = (blockIdx.x * THREADS + t) / LANES;
    sums[t] = 0.0f;
    if (row < rows) {
        for (int col = lane; col < cols; col += LANES) sums[t] = sums[t] + a[row * cols + col] * x[col];
    }
    for (int half = LANES / 2; half > 0; half /= 2) {
        __syncwarp();
        if (lane < half) sums[t] = sums[t] + sums[t + half];
    }
    if (lane == 0 && row < rows) y[row] = sums[t];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * LANES + THREADS - 1) / THREADS, THREADS>>>(a, x, y, rows, cols);
}
