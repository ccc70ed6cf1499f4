// Fails with out_of_bounds: in a char, the bytes from 128 on are negative.

constexpr int BINS = 256;
constexpr int BLOCK = 256;

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= n) return;
    const char value = data[at];
    atomicAdd(&bins[value], 1);  // <- here
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    cudaMemset(bins, 0, BINS * sizeof(unsigned int));
    if (n > 0) histogram<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(data, bins, n);
}
