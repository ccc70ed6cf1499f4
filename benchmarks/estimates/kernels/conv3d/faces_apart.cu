// One launch does the interior with no guards, a few planes for each thread. A second, a warp per row, does the faces.
__constant__ float weights[27];

__global__ void interior(const float* __restrict__ input, float* __restrict__ output, int depth, int height,
                         int width) {
    const int x = 1 + blockIdx.x * BX + threadIdx.x;
    const int y = 1 + blockIdx.y * BY + threadIdx.y;
    if (x >= width - 1 || y >= height - 1) return;
    const int front = 1 + blockIdx.z * PLANES;
    for (int z = front; z < front + PLANES && z < depth - 1; ++z) {
        const int centre = (z * height + y) * width + x;
        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < 27; ++tap) {
            sum += weights[tap] * input[centre + ((tap / 9 - 1) * height + tap / 3 % 3 - 1) * width + tap % 3 - 1];
        }
        output[centre] = sum;
    }
}

__global__ void faces(const float* input, float* output, int depth, int height, int width) {
    const int y = blockIdx.x, z = blockIdx.y;
    const bool whole_row = y == 0 || y == height - 1 || z == 0 || z == depth - 1 || width == 1;
    for (int i = threadIdx.x; i < (whole_row ? width : 2); i += blockDim.x) {
        const int x = whole_row ? i : i * (width - 1);
        float sum = 0.0f;
        for (int tap = 0; tap < 27; ++tap) {
            const int plane = z + tap / 9 - 1, row = y + tap / 3 % 3 - 1, col = x + tap % 3 - 1;
            if (plane < 0 || plane >= depth || row < 0 || row >= height || col < 0 || col >= width) continue;
            sum += weights[tap] * input[(plane * height + row) * width + col];
        }
        output[(z * height + y) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    if (depth > 2 && height > 2 && width > 2) {
        const dim3 grid((width - 3) / BX + 1, (height - 3) / BY + 1, (depth - 3) / PLANES + 1);
        interior<<<grid, dim3(BX, BY)>>>(input, output, depth, height, width);
    }
    faces<<<dim3(height, depth), 32>>>(input, output, depth, height, width);
}
