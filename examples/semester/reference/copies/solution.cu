// One thread for each element, between the copies.

constexpr int BLOCK = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int n) {
    const size_t bytes = n * sizeof(float);
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, bytes);
    cudaMalloc(&device_b, bytes);
    cudaMalloc(&device_c, bytes);
    cudaMemcpy(device_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b, bytes, cudaMemcpyHostToDevice);
    add<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(device_a, device_b, device_c, n);
    cudaMemcpy(c, device_c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(device_a);
    cudaFree(device_b);
    cudaFree(device_c);
}
