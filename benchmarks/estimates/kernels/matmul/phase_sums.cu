// The textbook's tiles, of any width and perhaps padded. Each phase has its own sum, which then joins the total.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile_a[TILE][TILE + PAD];
    __shared__ float tile_b[TILE][TILE + PAD];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty;
    const int col = blockIdx.x * TILE + tx;
    TOTAL total = 0;
    for (int phase = 0; phase < (k - 1) / TILE + 1; ++phase) {
        if (row < m && phase * TILE + tx < k) {
            tile_a[ty][tx] = a[row * k + phase * TILE + tx];
        } else {
            tile_a[ty][tx] = 0.0f;
        }
        if (col < n && phase * TILE + ty < k) {
            tile_b[ty][tx] = b[(phase * TILE + ty) * n + col];
        } else {
            tile_b[ty][tx] = 0.0f;
        }
        __syncthreads();
        float part = 0.0f;
        for (int i = 0; i < TILE; ++i) part += tile_a[ty][i] * tile_b[i][tx];
        total += part;
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = static_cast<float>(total);
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n - 1) / TILE + 1, (m - 1) / TILE + 1), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
