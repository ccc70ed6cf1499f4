// A fixed square grid strides over rows and columns, either way round.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int step = gridDim.x * blockDim.x;
    for (int row = ROW_ON_X ? x : y; row < rows; row += step) {
        for (int col = ROW_ON_X ? y : x; col < cols; col += step)
            c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3(GRID, GRID), dim3(SIDE, SIDE)>>>(a, b, c, rows, cols);
}
