// Transposes a, so that a thread per row reads neighbouring addresses.
__global__ void transpose(const float* a, float* turned, int rows, int cols) {
    __shared__ float tile[32][33];
    const int top = blockIdx.x * 32, left = blockIdx.y * 32;
    for (int r = threadIdx.y; r < 32; r += 8) {
        const int row = top + r, col = left + threadIdx.x;
        if (row >= rows || col >= cols) continue;
        if (TILED) {
            tile[r][threadIdx.x] = a[row * cols + col];
        } else {
            turned[col * rows + row] = a[row * cols + col];
        }
    }
    if (!TILED) return;
    __syncthreads();
    for (int r = threadIdx.y; r < 32; r += 8) {
        const int row = top + threadIdx.x, col = left + r;
        if (row < rows && col < cols) turned[col * rows + row] = tile[threadIdx.x][r];
    }
}

__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int col = 0; col < cols; ++col) sum += a[col * rows + row] * x[col];
    y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    float* turned;
    cudaMalloc(&turned, sizeof(float) * rows * cols);
    transpose<<<dim3((rows + 32 - 1) / 32, (cols + 32 - 1) / 32), dim3(32, 8)>>>(a, turned, rows, cols);
    gemv<<<(rows + 128 - 1) / 128, 128>>>(turned, x, y, rows, cols);
    cudaFree(turned);
}
