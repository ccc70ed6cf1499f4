// A thread per output, with threadIdx.x along x or along z.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int first = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int third = blockIdx.z * blockDim.z + threadIdx.z;
    const int x = Z_ON_X ? third : first, z = Z_ON_X ? first : third;
    if (x >= width || y >= height || z >= depth) return;
    REAL sum = 0;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += static_cast<REAL>(weights[tap]) * input[(zi * height + yi) * width + xi];
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int first = Z_ON_X ? depth : width, third = Z_ON_X ? width : depth;
    conv3d<<<dim3((first + BX - 1) / BX, (height + BY - 1) / BY, (third + BZ - 1) / BZ), dim3(BX, BY, BZ)>>>(
        input, output, depth, height, width);
}
