// Fails with uninitialized: atomicAdd adds to a y that nobody has cleared.

constexpr int BY = 8;

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int lane = threadIdx.x;
    const int row = blockIdx.x * BY + threadIdx.y;
    if (row >= rows) return;

    float sum = 0.0f;
    for (int col = lane; col < cols; col += 32) {
        sum += a[row * cols + col] * x[col];
    }
    atomicAdd(&y[row], sum);  // <- here
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + BY - 1) / BY, dim3(32, BY)>>>(a, x, y, rows, cols);
}
