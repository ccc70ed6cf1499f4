// A thread per input cell adds its share to 27 outputs atomically.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    const float cell = input[(z * height + y) * width + x];
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z - tap / 9 + 1, yi = y - tap / 3 % 3 + 1, xi = x - tap % 3 + 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            atomicAdd(&output[(zi * height + yi) * width + xi], weights[tap] * cell);
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    cudaMemset(output, 0, sizeof(float) * depth * height * width);
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ), dim3(BX, BY, BZ)>>>(
        input, output, depth, height, width);
}
