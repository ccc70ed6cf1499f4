// One launch over the whole array for each doubling of the distance.
__global__ void add_from(const float* from, float* to, int n, int distance) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i] + (i >= distance ? from[i - distance] : 0.0f);
}

void solve(const float* x, float* y, int n) {
    float* spare;
    cudaMalloc(&spare, sizeof(float) * n);
    const float* from = x;
    for (int distance = 1; distance < n; distance *= 2) {
        float* to = from == y ? spare : y;
        add_from<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(from, to, n, distance);
        from = to;
    }
    if (from != y) cudaMemcpy(y, from, sizeof(float) * n, cudaMemcpyDeviceToDevice);
    cudaFree(spare);
}
