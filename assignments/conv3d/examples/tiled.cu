// A tile loaded by its output threads. They share out the larger input tile in a loop, and then none of them idles:
// each makes a column of TZ outputs.

#ifndef BX
#define BX 32
#endif
#ifndef BY
#define BY 8
#endif
#ifndef TZ
#define TZ 4
#endif

__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[TZ + 2][BY + 2][BX + 2];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int x0 = blockIdx.x * BX, y0 = blockIdx.y * BY, z0 = blockIdx.z * TZ;

    for (int cell = ty * BX + tx; cell < (TZ + 2) * (BY + 2) * (BX + 2); cell += BX * BY) {
        const int k = cell % (BX + 2), j = cell / (BX + 2) % (BY + 2), i = cell / ((BX + 2) * (BY + 2));
        const int x = x0 + k - 1, y = y0 + j - 1, z = z0 + i - 1;
        const bool inside = x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth;
        tile[i][j][k] = inside ? input[(z * height + y) * width + x] : 0.0f;
    }
    __syncthreads();

    if (x0 + tx >= width || y0 + ty >= height) return;
    for (int tz = 0; tz < TZ && z0 + tz < depth; ++tz) {
        float sum = 0.0f;
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                for (int k = 0; k < 3; ++k) sum += weights[i][j][k] * tile[tz + i][ty + j][tx + k];
            }
        }
        output[((z0 + tz) * height + y0 + ty) * width + x0 + tx] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 block(BX, BY);
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + TZ - 1) / TZ);
    conv3d<<<grid, block>>>(input, output, depth, height, width);
}
