// The block fills its tile in eight shifted copies of itself, so a thread loads from one to eight cells.
__constant__ float weights[3][3][3];

__device__ float cell(const float* input, int z, int y, int x, int depth, int height, int width) {
    if (z < 0 || z >= depth || y < 0 || y >= height || x < 0 || x >= width) return 0.0f;
    return input[(z * height + y) * width + x];
}

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BZ + 2][BY + 2][BX + 2];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x = blockIdx.x * BX + tx, y = blockIdx.y * BY + ty, z = blockIdx.z * BZ + tz;
    for (int shift = 0; shift < 8; ++shift) {
        const int dx = shift & 1 ? BX : 0, dy = shift & 2 ? BY : 0, dz = shift & 4 ? BZ : 0;
        if (tx + dx < BX + 2 && ty + dy < BY + 2 && tz + dz < BZ + 2) {
            tile[tz + dz][ty + dy][tx + dx] = cell(input, z + dz - 1, y + dy - 1, x + dx - 1, depth, height, width);
        }
    }
    __syncthreads();
    if (x >= width || y >= height || z >= depth) return;
    float sum = 0.0f;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) sum += weights[i][j][k] * tile[tz + i][ty + j][tx + k];
        }
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
