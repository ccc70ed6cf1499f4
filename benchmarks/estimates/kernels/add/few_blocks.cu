// A few 2-D blocks each own a band of rows, and sweep it in two nested loops.
__global__ void add_band(const float* a, const float* b, float* c, int rows, int cols, int band) {
    const int top = blockIdx.x * band;
    const int bottom = min(top + band, rows);
    for (int row = top + threadIdx.y; row < bottom; row += blockDim.y) {
        for (int col = threadIdx.x; col < cols; col += blockDim.x) {
            c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
        }
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add_band<<<BLOCKS, dim3(BX, BY)>>>(a, b, c, rows, cols, (rows + BLOCKS - 1) / BLOCKS);
}
