// Fails with out_of_bounds: all of x is staged in a shared array that holds only 1024 values.

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float staged[1024];
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        staged[col] = x[col];  // <- here
    }
    __syncthreads();
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int col = 0; col < cols; ++col) sum += a[row * cols + col] * staged[col];
    y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + 255) / 256, 256>>>(a, x, y, rows, cols);
}
