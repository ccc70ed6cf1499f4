// The grid covers a quarter of the matrix, and each thread does its place in all four quarters.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int top = ROW_ON_X ? x : y, left = ROW_ON_X ? y : x;
    const int half_rows = (rows + 1) / 2, half_cols = (cols + 1) / 2;
    if (top >= half_rows || left >= half_cols) return;
    for (int quarter = 0; quarter < 4; ++quarter) {
        const int row = top + quarter / 2 * half_rows, col = left + quarter % 2 * half_cols;
        if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int across = ((ROW_ON_X ? rows : cols) + 1) / 2, down = ((ROW_ON_X ? cols : rows) + 1) / 2;
    add<<<dim3((across + BX - 1) / BX, (down + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, rows, cols);
}
