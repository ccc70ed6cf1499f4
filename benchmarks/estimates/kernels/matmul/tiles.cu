// Square shared tiles, and a thread per output.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[TILE][TILE + PAD];
    __shared__ float right[TILE][TILE + PAD];
    const int r = ROW_ON_X ? threadIdx.x : threadIdx.y;
    const int s = ROW_ON_X ? threadIdx.y : threadIdx.x;
    const int row = blockIdx.y * TILE + r;
    const int col = blockIdx.x * TILE + s;
    REAL sum = 0;
    for (int start = 0; start < k; start += TILE) {
        left[r][s] = row < m && start + s < k ? a[row * k + start + s] : 0.0f;
        right[r][s] = start + r < k && col < n ? b[(start + r) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < TILE; ++i) sum += static_cast<REAL>(left[r][i]) * right[i][s];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
