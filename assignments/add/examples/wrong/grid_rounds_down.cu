// Fails with unwritten_output: the grid rounds down, so the last partial blocks are never launched.

constexpr int BX = 16, BY = 16;

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols) {
        const int at = row * cols + col;
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const dim3 block(BX, BY);
    const dim3 grid(max(cols / BX, 1), max(rows / BY, 1));
    add<<<grid, block>>>(a, b, c, rows, cols);
}
