// Each block counts in shared memory, sixteen bytes to a load, and then adds its counts to the result.

constexpr int BINS = 256;
constexpr int BLOCK = BINS;
constexpr int MOST_BLOCKS = 1024;
constexpr int CHUNK = sizeof(uint4);

__device__ void count_word(unsigned int* counts, unsigned int word) {
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&counts[(word >> shift) & 0xff], 1);
}

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
    __shared__ unsigned int counts[BINS];
    counts[threadIdx.x] = 0;
    __syncthreads();

    const int thread = blockIdx.x * BLOCK + threadIdx.x;
    const int chunks = n / CHUNK;
    for (int at = thread; at < chunks; at += gridDim.x * BLOCK) {
        const uint4 chunk = reinterpret_cast<const uint4*>(data)[at];
        count_word(counts, chunk.x);
        count_word(counts, chunk.y);
        count_word(counts, chunk.z);
        count_word(counts, chunk.w);
    }
    if (thread < n % CHUNK) atomicAdd(&counts[data[chunks * CHUNK + thread]], 1);
    __syncthreads();

    if (counts[threadIdx.x] > 0) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemsetAsync(bins, 0, BINS * sizeof(unsigned int));
    if (n == 0) return;
    const int blocks = min(MOST_BLOCKS, (n + CHUNK * BLOCK - 1) / (CHUNK * BLOCK));
    histogram<<<blocks, BLOCK>>>(data, bins, n);
}
