// Fails with mismatch: a is read as if it were stored column by column.

constexpr int BX = 256;

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int col = 0; col < cols; ++col) {
            sum += a[col * rows + row] * x[col];
        }
        y[row] = sum;
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BX - 1) / BX, BX>>>(a, x, y, rows, cols);
}
