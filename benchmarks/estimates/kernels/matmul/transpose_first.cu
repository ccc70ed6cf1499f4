// Transposes b as one would for a processor, and gives each dot product to a group of lanes.
__global__ void transpose(const float* b, float* turned, int k, int n) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < k && col < n) turned[col * k + row] = b[row * n + col];
}

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int col = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const bool inside = row < m && col < n;
    float sum = 0.0f;
    if (inside) {
        for (int i = threadIdx.x % LANES; i < k; i += LANES) sum += a[row * k + i] * b[col * k + i];
    }
    for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (inside && threadIdx.x % LANES == 0) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    float* turned;
    cudaMalloc(&turned, sizeof(float) * k * n);
    transpose<<<dim3((n + 16 - 1) / 16, (k + 16 - 1) / 16), dim3(16, 16)>>>(b, turned, k, n);
    const int across = LANES == 1 ? 16 : 64, down = 256 / across;
    matmul<<<dim3((n * LANES + across - 1) / across, (m + down - 1) / down), dim3(across, down)>>>(a, turned, c, m, n,
                                                                                                   k);
    cudaFree(turned);
}
