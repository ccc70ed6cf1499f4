// A group of lanes shares out one output's taps, and adds them by shuffles.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * blockDim.y + threadIdx.y, y = blockIdx.y, z = blockIdx.z;
    float sum = 0.0f;
    for (int tap = threadIdx.x; tap < 27; tap += LANES) {
        const unsigned zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        if (zi < depth && yi < height && xi < width) sum += weights[tap] * input[(zi * height + yi) * width + xi];
    }
    for (int half = LANES / 2; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half, LANES);
    if (threadIdx.x == 0 && x < width) output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    constexpr int outputs = 256 / LANES;
    const dim3 grid((width + outputs - 1) / outputs, height, depth);
    conv3d<<<grid, dim3(LANES, outputs)>>>(input, output, depth, height, width);
}
