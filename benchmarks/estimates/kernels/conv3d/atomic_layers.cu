// A block has a layer of threads for each plane of the mask. Each adds its nine taps to the output atomically.
__constant__ float weights[27];

__global__ void convolve(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x;
    const int y = blockIdx.y * BY + threadIdx.y;
    const int z = blockIdx.z;
    const int layer = threadIdx.z;
    const int plane = z + layer - 1;
    if (x >= width || y >= height || plane < 0 || plane >= depth) return;
    float sum = 0.0f;
    for (int j = 0; j < 3; ++j) {
        const int row = y + j - 1;
        if (row < 0 || row >= height) continue;
        for (int k = 0; k < 3; ++k) {
            const int col = x + k - 1;
            if (col < 0 || col >= width) continue;
            sum += weights[layer * 9 + j * 3 + k] * input[(plane * height + row) * width + col];
        }
    }
    atomicAdd(&output[(z * height + y) * width + x], sum);
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    cudaMemset(output, 0, sizeof(float) * depth * height * width);
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, depth);
    convolve<<<grid, dim3(BX, BY, 3)>>>(input, output, depth, height, width);
}
