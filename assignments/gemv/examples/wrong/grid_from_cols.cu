// Fails with unwritten_output: the grid is sized by cols, which is too few blocks for a tall matrix.

constexpr int BX = 256;

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int col = 0; col < cols; ++col) {
            sum += a[row * cols + col] * x[col];
        }
        y[row] = sum;
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(cols + BX - 1) / BX, BX>>>(a, x, y, rows, cols);
}
