// Stages both tiles in shared memory, for no gain, by rows or by columns.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    __shared__ float left[TILE][TILE + PAD];
    __shared__ float right[TILE][TILE + PAD];
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int i = BY_COLUMN ? threadIdx.x : threadIdx.y;
    const int j = BY_COLUMN ? threadIdx.y : threadIdx.x;
    const bool inside = row < rows && col < cols;
    if (inside) {
        left[i][j] = a[row * cols + col];
        right[i][j] = b[row * cols + col];
    }
    __syncthreads();
    if (inside) c[row * cols + col] = left[i][j] + right[i][j];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, rows, cols);
}
