// Cells away from the faces take a path with no guards.
__constant__ float weights[27];

template <bool guarded>
__device__ float cell(const float* at, int z, int y, int x, int depth, int height, int width) {
    float sum = 0.0f;
    for (int i = -1; i <= 1; ++i) {
        for (int j = -1; j <= 1; ++j) {
            for (int k = -1; k <= 1; ++k) {
                if (guarded && (z + i < 0 || z + i >= depth || y + j < 0 || y + j >= height)) continue;
                if (guarded && (x + k < 0 || x + k >= width)) continue;
                sum += weights[9 * i + 3 * j + k + 13] * at[(i * height + j) * width + k];
            }
        }
    }
    return sum;
}

__global__ void conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y, z = blockIdx.z * BZ + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    const int at = (z * height + y) * width + x;
    const bool interior = x > 0 && y > 0 && z > 0 && x < width - 1 && y < height - 1 && z < depth - 1;
    output[at] = interior ? cell<false>(input + at, z, y, x, depth, height, width)
                          : cell<true>(input + at, z, y, x, depth, height, width);
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
