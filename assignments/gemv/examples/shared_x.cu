// One thread per row, with x staged in shared memory a piece at a time. The reads of a are as scattered as before.

#ifndef BX
#define BX 256
#endif

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float piece[BX];
    const int t = threadIdx.x;
    const int row = blockIdx.x * BX + t;

    float sum = 0.0f;
    for (int base = 0; base < cols; base += BX) {
        const int count = min(BX, cols - base);
        if (t < count) piece[t] = x[base + t];
        __syncthreads();  // The piece is complete.
        if (row < rows) {
            for (int i = 0; i < count; ++i) {
                sum += a[row * cols + base + i] * piece[i];
            }
        }
        __syncthreads();  // Nobody reads it any more.
    }
    if (row < rows) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BX - 1) / BX, BX>>>(a, x, y, rows, cols);
}
