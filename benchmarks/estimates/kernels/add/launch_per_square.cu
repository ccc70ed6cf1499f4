// The host cuts the matrix into squares, and launches a thread per element for each.
__global__ void add(const float* a, const float* b, float* c, int height, int width, int pitch) {
    const int col = blockIdx.x * BX + threadIdx.x, row = blockIdx.y * BY + threadIdx.y;
    if (row >= height || col >= width) return;
    const int at = row * pitch + col;
    c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    for (int top = 0; top < rows; top += SQUARE) {
        for (int left = 0; left < cols; left += SQUARE) {
            const int height = rows - top < SQUARE ? rows - top : SQUARE;
            const int width = cols - left < SQUARE ? cols - left : SQUARE;
            const int corner = top * cols + left;
            const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY);
            add<<<grid, dim3(BX, BY)>>>(a + corner, b + corner, c + corner, height, width, cols);
        }
    }
}
