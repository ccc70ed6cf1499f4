#include <cuda_fp16.h>

__global__ void tally(unsigned* keys, unsigned* odd, int* count, unsigned char* low, __half* half_low, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned key = keys[i];
    if (key % 2 == 1) odd[atomicAdd(count, 1)] = key;
    low[i] = key % 256;
    half_low[i] = __float2half(key % 256 / 2.0f);
    keys[i] = key + 1;
}

void solve(unsigned* keys, unsigned* odd, int* count, unsigned char* low, __half* half_low, int n) {
    cudaMemset(count, 0, sizeof(int));
    if (n == 0) return;
    tally<<<(n + 255) / 256, 256>>>(keys, odd, count, low, half_low, n);
}
