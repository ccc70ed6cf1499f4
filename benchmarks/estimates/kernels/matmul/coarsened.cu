// The textbook's coarsening: one tile of a serves several tiles of b, which are loaded in turn.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * TILE + ty, first = blockIdx.x * TILE * COARSE + tx;
    float sums[COARSE] = {};
    for (int phase = 0; phase < (k + TILE - 1) / TILE; ++phase) {
        a_tile[ty][tx] = row < m && phase * TILE + tx < k ? a[row * k + phase * TILE + tx] : 0.0f;
        for (int part = 0; part < COARSE; ++part) {
            const int col = first + part * TILE;
            b_tile[ty][tx] = phase * TILE + ty < k && col < n ? b[(phase * TILE + ty) * n + col] : 0.0f;
            __syncthreads();
            for (int i = 0; i < TILE; ++i) sums[part] += a_tile[ty][i] * b_tile[i][tx];
            __syncthreads();
        }
    }
    for (int part = 0; part < COARSE; ++part) {
        if (row < m && first + part * TILE < n) c[row * n + first + part * TILE] = sums[part];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid((n + TILE * COARSE - 1) / (TILE * COARSE), (m + TILE - 1) / TILE);
    matmul<<<grid, dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
