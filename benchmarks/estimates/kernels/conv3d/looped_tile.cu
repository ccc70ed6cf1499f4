// Some or all of a block's threads load a tile in a loop, and each makes a column of outputs.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[TZ + 2][BY + 2][BX + 2];
    const int x0 = blockIdx.x * BX, y0 = blockIdx.y * BY, z0 = blockIdx.z * TZ, id = threadIdx.y * BX + threadIdx.x;
    if (id < LOADERS) {
        for (int at = id; at < (TZ + 2) * (BY + 2) * (BX + 2); at += LOADERS) {
            const int i = at / ((BY + 2) * (BX + 2)), j = at / (BX + 2) % (BY + 2), k = at % (BX + 2);
            const int z = z0 + i - 1, y = y0 + j - 1, x = x0 + k - 1;
            tile[i][j][k] = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width
                                ? input[(z * height + y) * width + x]
                                : 0.0f;
        }
    }
    __syncthreads();
    const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
    if (x >= width || y >= height) return;
    for (int i = 0; i < TZ && z0 + i < depth; ++i) {
        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < 27; ++tap)
            sum += weights[tap] * tile[i + tap / 9][threadIdx.y + tap / 3 % 3][threadIdx.x + tap % 3];
        output[((z0 + i) * height + y) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + TZ - 1) / TZ), dim3(BX, BY)>>>(
        input, output, depth, height, width);
}
