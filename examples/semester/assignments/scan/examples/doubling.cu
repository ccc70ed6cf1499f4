// Each block scans its elements by doubling distances. The blocks' sums are scanned the same way, and added back.

constexpr int BLOCK = 256;

__global__ void scan_blocks(const float* x, float* y, float* block_sums, int n) {
    __shared__ float sums[BLOCK];
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    sums[threadIdx.x] = at < n ? x[at] : 0.0f;
    for (int distance = 1; distance < BLOCK; distance *= 2) {
        __syncthreads();
        const float earlier = threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0.0f;
        __syncthreads();
        sums[threadIdx.x] += earlier;
    }
    if (at < n) y[at] = sums[threadIdx.x];
    if (threadIdx.x == BLOCK - 1) block_sums[blockIdx.x] = sums[threadIdx.x];
}

__global__ void add_earlier_blocks(float* y, const float* block_sums, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (blockIdx.x > 0 && at < n) y[at] += block_sums[blockIdx.x - 1];
}

void solve(const float* x, float* y, int n) {
    const int blocks = (n + BLOCK - 1) / BLOCK;
    float* block_sums = nullptr;
    cudaMalloc(&block_sums, blocks * sizeof(float));
    scan_blocks<<<blocks, BLOCK>>>(x, y, block_sums, n);
    if (blocks > 1) {
        solve(block_sums, block_sums, blocks);
        add_earlier_blocks<<<blocks, BLOCK>>>(y, block_sums, n);
    }
    cudaFree(block_sums);
}
