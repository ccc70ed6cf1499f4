// The grid is sized for smaller blocks than it is given, so most blocks find nothing to do.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) return;
    c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3(cols / SIZED_FOR + 1, rows / SIZED_FOR + 1), dim3(SIDE, SIDE)>>>(a, b, c, rows, cols);
}
