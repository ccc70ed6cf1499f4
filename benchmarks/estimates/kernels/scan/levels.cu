// Scans each block, scans the blocks' totals in the same way, and adds them back.
__global__ void scan_blocks(const float* x, float* y, float* totals, int n) {
    __shared__ float part[BLOCK];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? x[i] : 0.0f;
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        part[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x >= distance) sum += part[threadIdx.x - distance];
        __syncthreads();
    }
    if (i < n) y[i] = sum;
    if (threadIdx.x == BLOCK - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(float* y, const float* totals, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && blockIdx.x > 0) y[i] += totals[blockIdx.x - 1];
}

void solve(const float* x, float* y, int n) {
    const int blocks = (n + BLOCK - 1) / BLOCK;
    float* totals;
    cudaMalloc(&totals, sizeof(float) * blocks);
    scan_blocks<<<blocks, BLOCK>>>(x, y, totals, n);
    if (blocks > 1) {
        solve(totals, totals, blocks);
        add_totals<<<blocks, BLOCK>>>(y, totals, n);
    }
    cudaFree(totals);
}
