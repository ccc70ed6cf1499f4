// A thread per element on a 2-D grid, either way round.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int row = ROW_ON_X ? x : y;
    const int col = ROW_ON_X ? y : x;
    if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int across = ROW_ON_X ? rows : cols;
    const int down = ROW_ON_X ? cols : rows;
    add<<<dim3((across + BX - 1) / BX, (down + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, rows, cols);
}
