// Counts with atomics: in global memory, or in a block's own bins first.
__global__ void count(const unsigned char* data, unsigned* bins, int n) {
    __shared__ unsigned own[256];
    if (PRIVATE) {
        own[threadIdx.x] = 0;
        __syncthreads();
    }
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(PRIVATE ? &own[data[i]] : &bins[data[i]], 1u);
    if (PRIVATE) {
        __syncthreads();
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
    }
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemset(bins, 0, 256 * sizeof(unsigned));
    count<<<min(n / 256 + 1, MOST_BLOCKS), 256>>>(data, bins, n);
}
