// Fails with race: threads with equal bytes raise the same bin at once.

constexpr int BINS = 256;
constexpr int BLOCK = 256;

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < n) ++bins[data[at]];  // <- here
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemset(bins, 0, BINS * sizeof(unsigned int));
    if (n > 0) histogram<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(data, bins, n);
}
