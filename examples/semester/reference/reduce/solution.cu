// Each thread sums many float4s in a register. Warps then add by shuffles, and each block adds once to the result.

constexpr int BLOCK = 256;
constexpr int WARP = 32;
constexpr int MOST_BLOCKS = 1024;

__device__ float warp_sum(float value) {
    for (int distance = WARP / 2; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__global__ void reduce(const float* x, float* sum, int n) {
    __shared__ float warp_sums[BLOCK / WARP];
    const int thread = blockIdx.x * BLOCK + threadIdx.x;
    const int fours = n / 4;

    float mine = 0;
#pragma unroll 4
    for (int at = thread; at < fours; at += gridDim.x * BLOCK) {
        const float4 four = reinterpret_cast<const float4*>(x)[at];
        mine += (four.x + four.y) + (four.z + four.w);
    }
    if (thread < n % 4) mine += x[4 * fours + thread];

    mine = warp_sum(mine);
    if (threadIdx.x % WARP == 0) warp_sums[threadIdx.x / WARP] = mine;
    __syncthreads();
    if (threadIdx.x == 0) {
        float total = 0;
        for (const float part : warp_sums) total += part;
        atomicAdd(sum, total);
    }
}

void solve(const float* x, float* sum, int n) {
    const int blocks = min(MOST_BLOCKS, (n + 4 * BLOCK - 1) / (4 * BLOCK));
    cudaMemsetAsync(sum, 0, sizeof(float));
    reduce<<<blocks, BLOCK>>>(x, sum, n);
}
