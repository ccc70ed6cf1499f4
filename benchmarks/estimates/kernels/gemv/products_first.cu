// Stores every product, and adds each row's in a second launch.
__global__ void multiply(const float* a, const float* x, float* products, int n, int cols) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) products[i] = a[i] * x[i % cols];
}

__global__ void add_rows(const float* products, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    float sum = 0.0f;
    if (row < rows) {
        for (int col = threadIdx.x % LANES; col < cols; col += LANES) sum += products[row * cols + col];
    }
    for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (row < rows && threadIdx.x % LANES == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    float* products;
    cudaMalloc(&products, sizeof(float) * rows * cols);
    multiply<<<(rows * cols + 256 - 1) / 256, 256>>>(a, x, products, rows * cols, cols);
    add_rows<<<(rows * LANES + 256 - 1) / 256, 256>>>(products, y, rows, cols);
    cudaFree(products);
}
