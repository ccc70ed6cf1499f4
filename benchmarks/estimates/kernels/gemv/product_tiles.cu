// A thread per term puts its product in a shared tile. The first column of threads adds the tile's rows to y.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float products[BY][BX];
    const int row = blockIdx.x * BY + threadIdx.y;
    const int col = blockIdx.y * BX + threadIdx.x;
    products[threadIdx.y][threadIdx.x] = row < rows && col < cols ? a[row * cols + col] * x[col] : 0.0f;
    __syncthreads();
    if (threadIdx.x == 0 && row < rows) {
        float sum = 0.0f;
        for (int i = 0; i < BX; ++i) sum += products[threadIdx.y][i];
        atomicAdd(&y[row], sum);
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<dim3((rows + BY - 1) / BY, (cols + BX - 1) / BX), dim3(BX, BY)>>>(a, x, y, rows, cols);
}
