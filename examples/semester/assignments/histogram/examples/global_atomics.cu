// One thread for each byte, and an atomic addition in global memory.

constexpr int BINS = 256;
constexpr int BLOCK = 256;

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < n) atomicAdd(&bins[data[at]], 1);
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemset(bins, 0, BINS * sizeof(unsigned int));
    if (n > 0) histogram<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(data, bins, n);
}
