// A thread per element of a. Each warp adds its 32 products, and its first lane adds them to y atomically.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * BY + threadIdx.y, col = blockIdx.y * BX + threadIdx.x;
    float term = row < rows && col < cols ? a[row * cols + col] * x[col] : 0.0f;
    for (int half = 16; half > 0; half /= 2) term += __shfl_down_sync(~0U, term, half);
    if (threadIdx.x % 32 == 0 && row < rows) atomicAdd(y + row, term);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<dim3((rows + BY - 1) / BY, (cols + BX - 1) / BX), dim3(BX, BY)>>>(a, x, y, rows, cols);
}
