// A block has a thread for each tap of a few outputs. One thread per output adds up the products in shared memory.
__global__ void conv3d(const float* input, const float* mask, float* output, int depth, int height, int width) {
    __shared__ float products[27][OUTPUTS];
    const int tap = threadIdx.y, x = blockIdx.x * OUTPUTS + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    const int plane = z + tap / 9 - 1, row = y + tap / 3 % 3 - 1, col = x + tap % 3 - 1;
    const bool inside = plane >= 0 && plane < depth && row >= 0 && row < height && col >= 0 && col < width;
    products[tap][threadIdx.x] = inside ? mask[tap] * input[(plane * height + row) * width + col] : 0.0f;
    __syncthreads();
    if (tap != 0 || x >= width) return;
    float sum = 0.0f;
    for (int i = 0; i < 27; ++i) sum += products[i][threadIdx.x];
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    float* weights = nullptr;
    cudaMalloc(&weights, 27 * sizeof(float));
    cudaMemcpy(weights, mask, 27 * sizeof(float), cudaMemcpyHostToDevice);
    const dim3 grid((width + OUTPUTS - 1) / OUTPUTS, height, depth);
    conv3d<<<grid, dim3(OUTPUTS, 27)>>>(input, weights, output, depth, height, width);
    cudaFree(weights);
}
