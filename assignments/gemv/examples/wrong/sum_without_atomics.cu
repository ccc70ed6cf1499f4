// Fails with race: all the threads of a block add to the same y[row] at once.

__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    const int row = blockIdx.x;
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) sum += a[row * cols + col] * x[col];
    y[row] += sum;  // <- here
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<rows, 128>>>(a, x, y, cols);
}
