// One launch for each slab of planes and each group of taps.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width, int first_plane,
                       int first_tap) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = first_plane + blockIdx.z;
    if (x >= width || y >= height) return;
    float sum = first_tap == 0 ? 0.0f : output[(z * height + y) * width + x];
#pragma unroll
    for (int j = 0; j < TAPS; ++j) {
        const int tap = TAPS == 27 ? j : first_tap + j;
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += weights[tap] * input[(zi * height + yi) * width + xi];
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    for (int plane = 0; plane < depth; plane += PLANES) {
        const dim3 grid((width + 32 - 1) / 32, (height + 8 - 1) / 8, min(PLANES, depth - plane));
        for (int tap = 0; tap < 27; tap += TAPS)
            conv3d<<<grid, dim3(32, 8)>>>(input, output, depth, height, width, plane, tap);
    }
}
