// A first attempt, with a function that gives zero outside the volume, and the taps' loops in the order x, y, z.
__constant__ float weights[3][3][3];

__device__ float voxel(const float* input, int x, int y, int z, int depth, int height, int width) {
    if (x < 0 || y < 0 || z < 0) return 0.0f;
    if (x >= width || y >= height || z >= depth) return 0.0f;
    return input[z * height * width + y * width + x];
}

__global__ void convolve(const float* input, float* output, int depth, int height, int width) {
    const int first = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int third = blockIdx.z * blockDim.z + threadIdx.z;
    const int x = Z_ON_X ? third : first;
    const int z = Z_ON_X ? first : third;
    if (x >= width || y >= height || z >= depth) return;
    SUM sum = 0;
    for (int dx = -1; dx <= 1; ++dx) {
        for (int dy = -1; dy <= 1; ++dy) {
            for (int dz = -1; dz <= 1; ++dz) {
                sum += weights[dz + 1][dy + 1][dx + 1] * voxel(input, x + dx, y + dy, z + dz, depth, height, width);
            }
        }
    }
    output[z * height * width + y * width + x] = static_cast<float>(sum);
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid(((Z_ON_X ? depth : width) + BX - 1) / BX, (height + BY - 1) / BY,
                    ((Z_ON_X ? width : depth) + BZ - 1) / BZ);
    convolve<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
