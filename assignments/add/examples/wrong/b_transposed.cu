// Fails with mismatch: b is read as if it were stored column by column.

constexpr int BX = 16, BY = 16;

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols) {
        const int at = row * cols + col;
        c[at] = a[at] + b[col * rows + row];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const dim3 block(BX, BY);
    const dim3 grid((cols + BX - 1) / BX, (rows + BY - 1) / BY);
    add<<<grid, block>>>(a, b, c, rows, cols);
}
