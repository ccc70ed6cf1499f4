// A block takes a narrow band of columns, and its threads stride down it.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int col = blockIdx.x * WIDTH + threadIdx.x % WIDTH;
    if (col >= cols) return;
    for (int row = threadIdx.x / WIDTH; row < rows; row += blockDim.x / WIDTH) {
        c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<(cols + WIDTH - 1) / WIDTH, THREADS>>>(a, b, c, rows, cols);
}
