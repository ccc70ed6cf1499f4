// A block covers a tile that is taller than itself, and each thread steps down it.
__global__ void add(const float* a, const float* b, float* c, size_t rows, size_t cols) {
    const size_t col = blockIdx.x * BX + threadIdx.x;
    for (int step = 0; step < TALL; step += BY) {
        const size_t row = blockIdx.y * TALL + threadIdx.y + step;
        if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3((cols + BX - 1) / BX, (rows + TALL - 1) / TALL), dim3(BX, BY)>>>(a, b, c, rows, cols);
}
