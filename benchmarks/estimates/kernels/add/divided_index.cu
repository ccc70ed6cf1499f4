// Row and column come from a flat id by division.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const INDEX id = static_cast<INDEX>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (id >= static_cast<INDEX>(rows) * cols) return;
    const INDEX row = DOWN_COLUMNS ? id % rows : id / cols % rows;
    const INDEX col = DOWN_COLUMNS ? id / rows : id % cols;
    c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<(rows * cols + 255) / 256, 256>>>(a, b, c, rows, cols);
}
