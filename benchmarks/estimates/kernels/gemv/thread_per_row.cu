// A thread walks a row.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    REAL sum = 0;
    for (int col = 0; col < cols; ++col) sum += static_cast<REAL>(a[row * cols + col]) * x[col];
    y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, rows, cols);
}
