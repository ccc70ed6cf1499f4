// A first launch builds tables of row pointers, so that the second can write c[row][col] as on the host.
__global__ void point(const float** as, const float** bs, float** cs, const float* a, const float* b, float* c,
                      int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    as[row] = a + row * cols;
    bs[row] = b + row * cols;
    cs[row] = c + row * cols;
}

__global__ void add(const float** a, const float** b, float** c, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) c[row][col] = a[row][col] + b[row][col];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const float **as = nullptr, **bs = nullptr;
    float** cs = nullptr;
    cudaMalloc(&as, rows * sizeof(float*));
    cudaMalloc(&bs, rows * sizeof(float*));
    cudaMalloc(&cs, rows * sizeof(float*));
    point<<<(rows + 127) / 128, 128>>>(as, bs, cs, a, b, c, rows, cols);
    add<<<dim3((cols + BX - 1) / BX, (rows + BY - 1) / BY), dim3(BX, BY)>>>(as, bs, cs, rows, cols);
    cudaFree(as);
    cudaFree(bs);
    cudaFree(cs);
}
