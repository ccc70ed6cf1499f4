// A first attempt with 64-bit indices and a block of a size picked by eye. The rows may lie along x.
__global__ void matrix_add(const float* a, const float* b, float* c, size_t rows, size_t cols) {
    const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    const size_t j = static_cast<size_t>(blockIdx.y) * blockDim.y + threadIdx.y;
    const size_t row = ROW_ON_X ? i : j;
    const size_t col = ROW_ON_X ? j : i;
    if (row < rows && col < cols) {
        c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int along_x = ROW_ON_X ? rows : cols;
    const int along_y = ROW_ON_X ? cols : rows;
    const dim3 grid((along_x + BX - 1) / BX, (along_y + BY - 1) / BY);
    matrix_add<<<grid, dim3(BX, BY)>>>(a, b, c, rows, cols);
}
