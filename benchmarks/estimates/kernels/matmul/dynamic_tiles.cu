// Tiles whose size is known only at run time. That of b may be stored transposed.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    extern __shared__ float staged[];
    const int tile = blockDim.x, tx = threadIdx.x, ty = threadIdx.y;
    float* left = staged;
    float* right = staged + tile * tile;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int start = 0; start < k; start += tile) {
        left[ty * tile + tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
        right[B_TURNED ? tx * tile + ty : ty * tile + tx] =
            start + ty < k && col < n ? b[(start + ty) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < tile; ++i) sum += left[ty * tile + i] * right[B_TURNED ? tx * tile + i : i * tile + tx];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE), 2 * TILE * TILE * sizeof(float)>>>(
        a, b, c, m, n, k);
}
