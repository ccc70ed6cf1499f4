// A thread per output loads its own cell of the tile, and those near the low faces load the far halo too.
__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BZ + 2][BY + 2][BX + 2];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x0 = blockIdx.x * BX, y0 = blockIdx.y * BY, z0 = blockIdx.z * BZ;
    for (int i = tz; i < BZ + 2; i += BZ) {
        for (int j = ty; j < BY + 2; j += BY) {
            for (int k = tx; k < BX + 2; k += BX) {
                const int z = z0 + i - 1, y = y0 + j - 1, x = x0 + k - 1;
                if (z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width) {
                    tile[i][j][k] = input[(z * height + y) * width + x];
                } else {
                    tile[i][j][k] = 0.0f;
                }
            }
        }
    }
    __syncthreads();
    if (x0 + tx >= width || y0 + ty >= height || z0 + tz >= depth) return;
    float sum = 0.0f;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) sum += weights[i][j][k] * tile[tz + i][ty + j][tx + k];
        }
    }
    output[((z0 + tz) * height + y0 + ty) * width + x0 + tx] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
