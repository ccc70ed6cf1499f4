// Tiles that are not filled with zeros, so each term is guarded. The sum may lie in shared memory.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[TILE * TILE], b_tile[TILE * TILE], c_tile[TILE * TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, own = ty * blockDim.x + tx;
    const int row = blockIdx.y * blockDim.y + ty, col = blockIdx.x * blockDim.x + tx;
    float in_register;
    float& sum = SHARED_SUM ? c_tile[own] : in_register;
    sum = 0.0f;
    for (int phase = 0; phase < ceil(k / static_cast<float>(TILE)); ++phase) {
        if (row < m && phase * TILE + tx < k) a_tile[own] = a[row * k + phase * TILE + tx];
        if (col < n && phase * TILE + ty < k) b_tile[own] = b[(phase * TILE + ty) * n + col];
        __syncthreads();
        for (int i = 0; i < TILE; ++i) {
            if (row < m && col < n && phase * TILE + i < k) sum += a_tile[ty * TILE + i] * b_tile[i * TILE + tx];
        }
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
