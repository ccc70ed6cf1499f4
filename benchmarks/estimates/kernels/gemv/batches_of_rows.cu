// The rows lie along the grid's y, so the host launches them in batches. A block's warps add to y atomically.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    const int row = blockIdx.y;
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) sum += a[row * cols + col] * x[col];
    for (int offset = 16; offset > 0; offset >>= 1) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(y + row, sum);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    for (int top = 0; top < rows; top += BATCH) {
        const int batch = rows - top < BATCH ? rows - top : BATCH;
        gemv<<<dim3(1, batch), THREADS>>>(a + top * cols, x, y + top, cols);
    }
}
