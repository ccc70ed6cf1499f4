// Gathers the window in an array first. Where its loops are not unrolled, that lies in local memory.
__constant__ float weights[27];
constexpr int unroll = UNROLL;

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (x >= width || y >= height) return;
    float window[27];
#pragma unroll unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        window[tap] = zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width
                          ? input[(zi * height + yi) * width + xi]
                          : 0.0f;
    }
    float sum = 0.0f;
#pragma unroll unroll
    for (int tap = 0; tap < 27; ++tap) sum += weights[tap] * window[tap];
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 32 - 1) / 32, (height + 8 - 1) / 8, depth), dim3(32, 8)>>>(input, output, depth, height,
                                                                                      width);
}
