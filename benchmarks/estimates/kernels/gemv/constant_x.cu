// x lies in constant memory, which serves a warp one address at a time.
__constant__ float vector[16384];

__global__ void gemv(const float* a, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0.0f;
    if (row < rows) {
        for (int col = lane; col < cols; col += LANES) sum += a[row * cols + col] * vector[col];
    }
    for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (row < rows && lane == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemcpyToSymbol(vector, x, cols * sizeof(float), 0, cudaMemcpyDeviceToDevice);
    gemv<<<(rows * LANES + 128 - 1) / 128, 128>>>(a, y, rows, cols);
}
