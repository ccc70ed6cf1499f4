// Copies the volume into a border of zeros, so that the taps need no guards.
__constant__ float weights[27];

__global__ void pad(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    output[((z + 1) * (height + 2) + y + 1) * (width + 2) + x + 1] = input[(z * height + y) * width + x];
}

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    float sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap)
        sum += weights[tap] * input[((z + tap / 9) * (height + 2) + y + tap / 3 % 3) * (width + 2) + x + tap % 3];
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const size_t bytes = sizeof(float) * (depth + 2) * (height + 2) * (width + 2);
    float* padded;
    cudaMalloc(&padded, bytes);
    cudaMemset(padded, 0, bytes);
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    pad<<<grid, dim3(BX, BY, BZ)>>>(input, padded, depth, height, width);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(padded, output, depth, height, width);
    cudaFree(padded);
}
