// Each thread takes a small square of neighbouring elements.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int top = (blockIdx.y * 16 + threadIdx.y) * PATCH, left = (blockIdx.x * 16 + threadIdx.x) * PATCH;
    for (int row = top; row < top + PATCH; ++row) {
        for (int col = left; col < left + PATCH; ++col) {
            if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
        }
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    constexpr int tile = 16 * PATCH;
    add<<<dim3((cols + tile - 1) / tile, (rows + tile - 1) / tile), dim3(16, 16)>>>(a, b, c, rows, cols);
}
