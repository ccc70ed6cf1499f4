// A matrix product's kernel, tiled or not, called with one column, so most threads make no output.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.x * SIDE + ty, col = blockIdx.y * SIDE + tx;
    float sum = 0.0f;
#if TILED
    __shared__ float a_tile[SIDE][SIDE];
    __shared__ float b_tile[SIDE][SIDE];
    for (int first = 0; first < k; first += SIDE) {
        a_tile[ty][tx] = row < m && first + tx < k ? a[row * k + first + tx] : 0.0f;
        b_tile[ty][tx] = col < n && first + ty < k ? b[(first + ty) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < SIDE; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
        __syncthreads();
    }
#else
    if (row >= m || col >= n) return;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
#endif
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    matmul<<<(rows + SIDE - 1) / SIDE, dim3(SIDE, SIDE)>>>(a, x, y, rows, 1, cols);
}
