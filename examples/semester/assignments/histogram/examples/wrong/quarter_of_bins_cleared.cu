// Fails with uninitialized: cudaMemset counts bytes, so only the first 64 bins start at zero.

constexpr int BINS = 256;
constexpr int BLOCK = 256;

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < n) atomicAdd(&bins[data[at]], 1);
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemset(bins, 0, BINS);
    if (n > 0) histogram<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(data, bins, n);
}
