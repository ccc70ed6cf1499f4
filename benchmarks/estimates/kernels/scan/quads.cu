// The example doubling.cu, with a float4 for each thread.
constexpr int threads = 256, span = 4 * threads;

__device__ float4 load4(const float* from, int at, int n) {
    if (at + 4 <= n) return *reinterpret_cast<const float4*>(from + at);
    return {at < n ? from[at] : 0.0f, at + 1 < n ? from[at + 1] : 0.0f, at + 2 < n ? from[at + 2] : 0.0f, 0.0f};
}

__device__ void store4(float* to, int at, int n, float4 v, float before) {
    v = {v.x + before, v.y + before, v.z + before, v.w + before};
    if (at + 4 <= n) {
        *reinterpret_cast<float4*>(to + at) = v;
        return;
    }
    if (at < n) to[at] = v.x;
    if (at + 1 < n) to[at + 1] = v.y;
    if (at + 2 < n) to[at + 2] = v.z;
}

__global__ void scan_blocks(const float* x, float* y, float* block_sums, int n) {
    __shared__ float sums[threads];
    const int t = threadIdx.x, at = blockIdx.x * span + 4 * t;
    float4 v = load4(x, at, n);
    v.y += v.x, v.z += v.y, v.w += v.z;
    sums[t] = v.w;
    __syncthreads();
    for (int distance = 1; distance < threads; distance *= 2) {
        const float earlier = t >= distance ? sums[t - distance] : 0.0f;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    store4(y, at, n, v, t > 0 ? sums[t - 1] : 0.0f);
    if (t == threads - 1) block_sums[blockIdx.x] = sums[t];
}

__global__ void add_earlier_blocks(float* y, const float* block_sums, int n) {
    const int at = blockIdx.x * span + 4 * threadIdx.x;
    if (blockIdx.x > 0) store4(y, at, n, load4(y, at, n), block_sums[blockIdx.x - 1]);
}

void solve(const float* x, float* y, int n) {
    const int blocks = (n + span - 1) / span;
    float* block_sums = nullptr;
    cudaMalloc(&block_sums, blocks * sizeof(float));
    scan_blocks<<<blocks, threads>>>(x, y, block_sums, n);
    if (blocks > 1) {
        solve(block_sums, block_sums, blocks);
        add_earlier_blocks<<<blocks, threads>>>(y, block_sums, n);
    }
    cudaFree(block_sums);
}
