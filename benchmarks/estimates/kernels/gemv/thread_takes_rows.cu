// The coarsened first attempt: a thread walks several neighbouring rows at once, which share each load of x.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * ROWS;
    if (first >= rows) return;
    float sums[ROWS] = {};
    for (int col = 0; col < cols; ++col) {
        const float factor = x[col];
        for (int r = 0; r < ROWS; ++r) {
            if (first + r < rows) sums[r] += a[(first + r) * cols + col] * factor;
        }
    }
    for (int r = 0; r < ROWS; ++r) {
        if (first + r < rows) y[first + r] = sums[r];
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + THREADS * ROWS - 1) / (THREADS * ROWS), THREADS>>>(a, x, y, rows, cols);
}
