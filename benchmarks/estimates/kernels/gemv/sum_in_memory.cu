// A thread walks a row, and keeps its sum in y.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    y[row] = 0.0f;
    for (int col = 0; col < cols; ++col) y[row] += a[row * cols + col] * x[col];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, rows, cols);
}
