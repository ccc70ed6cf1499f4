// Three nested loops fill the tile with its halo. All the threads stride through them, or the first does it alone.
__constant__ float weights[27];

__global__ void convolve(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BZ + 2][BY + 2][BX + 2];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x0 = blockIdx.x * BX, y0 = blockIdx.y * BY, z0 = blockIdx.z * BZ;
    if (!ONE_LOADER || tx + ty + tz == 0) {
        for (int i = tz; i < BZ + 2; i += ONE_LOADER ? 1 : BZ) {
            for (int j = ty; j < BY + 2; j += ONE_LOADER ? 1 : BY) {
                for (int k = tx; k < BX + 2; k += ONE_LOADER ? 1 : BX) {
                    const int z = z0 + i - 1, y = y0 + j - 1, x = x0 + k - 1;
                    const bool inside = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
                    tile[i][j][k] = inside ? input[(z * height + y) * width + x] : 0.0f;
                }
            }
        }
    }
    __syncthreads();
    if (x0 + tx >= width || y0 + ty >= height || z0 + tz >= depth) return;
    float sum = 0.0f;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) sum += weights[i * 9 + j * 3 + k] * tile[tz + i][ty + j][tx + k];
        }
    }
    output[((z0 + tz) * height + y0 + ty) * width + x0 + tx] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    convolve<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
