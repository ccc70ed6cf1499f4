// Cannon's algorithm inside a block: tiles are loaded skewed, and pass to the neighbours after every multiply-add.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float as[TILE][TILE], bs[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        const int i = base + (tx + ty) % TILE;
        float u = row < m && i < k ? a[row * k + i] : 0.0f;
        float v = col < n && i < k ? b[i * n + col] : 0.0f;
        for (int shift = 0; shift < TILE; ++shift) {
            sum += u * v;
            as[ty][tx] = u;
            bs[ty][tx] = v;
            __syncthreads();
            u = as[ty][(tx + 1) % TILE];
            v = bs[(ty + 1) % TILE][tx];
            __syncthreads();
        }
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
