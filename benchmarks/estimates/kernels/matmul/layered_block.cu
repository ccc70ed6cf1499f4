// A 3-D block whose layers share out the terms of each output, and add their sums through shared memory.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float partial[LAYERS][BY][BX];
    const int tx = threadIdx.x, ty = threadIdx.y, layer = threadIdx.z;
    const int col = blockIdx.x * BX + tx, row = blockIdx.y * BY + ty;
    const bool inside = row < m && col < n;
    float sum = 0.0f;
    if (inside) {
        for (int i = layer; i < k; i += LAYERS) sum += a[row * k + i] * b[i * n + col];
    }
    partial[layer][ty][tx] = sum;
    __syncthreads();
    if (layer != 0 || !inside) return;
    for (int other = 1; other < LAYERS; ++other) sum += partial[other][ty][tx];
    c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + BX - 1) / BX, (m + BY - 1) / BY), dim3(BX, BY, LAYERS)>>>(a, b, c, m, n, k);
}
