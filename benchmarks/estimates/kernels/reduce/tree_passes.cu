// Each launch leaves one sum for each block, until one is left.
__global__ void reduce(const float* x, float* sums, int n) {
    __shared__ float part[BLOCK];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    part[threadIdx.x] = i < n ? x[i] : 0.0f;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

void solve(const float* x, float* sum, int n) {
    float* spare;
    cudaMalloc(&spare, sizeof(float) * (2 * (n / BLOCK) + 32));
    float* next = spare;
    for (; n > BLOCK; x = next, next += n) {
        const int blocks = (n + BLOCK - 1) / BLOCK;
        reduce<<<blocks, BLOCK>>>(x, next, n);
        n = blocks;
    }
    reduce<<<1, BLOCK>>>(x, sum, n);
    cudaFree(spare);
}
