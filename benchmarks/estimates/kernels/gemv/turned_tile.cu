// A thread per row, fed from a shared tile that the block loads along the rows.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float tile[ROWS][32 + PAD];
    const int first = blockIdx.x * ROWS;
    float sum = 0.0f;
    for (int start = 0; start < cols; start += 32) {
        const int col = start + threadIdx.x % 32;
        for (int r = threadIdx.x / 32; r < ROWS; r += ROWS / 32) {
            tile[r][threadIdx.x % 32] = first + r < rows && col < cols ? a[(first + r) * cols + col] : 0.0f;
        }
        __syncthreads();
        for (int j = 0; j < min(32, cols - start); ++j) sum += tile[threadIdx.x][j] * x[start + j];
        __syncthreads();
    }
    if (first + threadIdx.x < rows) y[first + threadIdx.x] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + ROWS - 1) / ROWS, ROWS>>>(a, x, y, rows, cols);
}
