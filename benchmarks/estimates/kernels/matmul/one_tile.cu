// Only a, or only b, goes through shared memory.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        if (OF_A && row < m && base + tx < k) tile[ty][tx] = a[row * k + base + tx];
        if (!OF_A && col < n && base + ty < k) tile[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
        if (row < m && col < n) {
            for (int i = 0; i < TILE && base + i < k; ++i)
                sum += OF_A ? tile[ty][i] * b[(base + i) * n + col] : a[row * k + base + i] * tile[i][tx];
        }
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
