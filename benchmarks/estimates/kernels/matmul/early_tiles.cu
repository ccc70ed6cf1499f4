// The example tiled.cu, which asks for the next step's values before it works on this one's.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float next_a = row < m && tx < k ? a[row * k + tx] : 0.0f;
    float next_b = ty < k && col < n ? b[ty * n + col] : 0.0f;
    float sum = 0.0f;
    for (int next = TILE; next < k + TILE; next += TILE) {
        a_tile[ty][tx] = next_a;
        b_tile[ty][tx] = next_b;
        __syncthreads();
        next_a = row < m && next + tx < k ? a[row * k + next + tx] : 0.0f;
        next_b = next + ty < k && col < n ? b[(next + ty) * n + col] : 0.0f;
        for (int i = 0; i < TILE; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
