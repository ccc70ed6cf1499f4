// Copies a to c, and adds b in a second pass.
__global__ void copy(const float* from, float* to, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i];
}

__global__ void accumulate(const float* from, float* to, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (ATOMIC) {
        atomicAdd(&to[i], from[i]);
    } else {
        to[i] += from[i];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    if (MEMCPY) {
        cudaMemcpy(c, a, n * sizeof(float), cudaMemcpyDeviceToDevice);
    } else {
        copy<<<(n + 256 - 1) / 256, 256>>>(a, c, n);
    }
    accumulate<<<(n + 256 - 1) / 256, 256>>>(b, c, n);
}
