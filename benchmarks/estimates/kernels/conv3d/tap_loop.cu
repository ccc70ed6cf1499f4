// One loop over the 27 taps, which is unrolled or not.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    constexpr int unrolled = UNROLL;
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
#pragma unroll unrolled
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += weights[tap] * input[(zi * height + yi) * width + xi];
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 31) / 32, (height + 7) / 8, depth), dim3(32, 8)>>>(input, output, depth, height, width);
}
