// Fails with misaligned: a row starts on a 16-byte boundary only when cols is a multiple of 4.

constexpr int BX = 256;

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        int col = 0;
        for (; col + 4 <= cols; col += 4) {
            const float4 u = *reinterpret_cast<const float4*>(a + row * cols + col);  // <- here
            sum += u.x * x[col] + u.y * x[col + 1] + u.z * x[col + 2] + u.w * x[col + 3];
        }
        for (; col < cols; ++col) {
            sum += a[row * cols + col] * x[col];
        }
        y[row] = sum;
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BX - 1) / BX, BX>>>(a, x, y, rows, cols);
}
