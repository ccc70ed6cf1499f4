// Marching with a patch of TY outputs per thread, one above the other. Their neighbourhoods overlap, so with TY = 4 a
// plane costs 18 reads where four separate threads would make 36.

#ifndef BX
#define BX 128
#endif
#ifndef TY
#define TY 4
#endif
#ifndef TZ
#define TZ 8
#endif

__constant__ float weights[3][3][3];

__global__ void conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x;
    const int top = blockIdx.y * TY;
    const int first = blockIdx.z * TZ;
    if (x >= width) return;

    float before[TY] = {}, here[TY] = {};  // The sums so far of planes z - 1 and z.
#pragma unroll
    for (int step = -1; step <= TZ; ++step) {
        const int z = first + step;
        float values[TY + 2][3];
        for (int j = 0; j < TY + 2; ++j) {
            const int y = top + j - 1;
            const bool inside = z >= 0 && z < depth && y >= 0 && y < height;
            const float* at = input + (z * height + y) * width + x;
            values[j][0] = inside && x > 0 ? at[-1] : 0.0f;
            values[j][1] = inside ? at[0] : 0.0f;
            values[j][2] = inside && x + 1 < width ? at[1] : 0.0f;
        }
        for (int row = 0; row < TY; ++row) {
            float after = 0.0f;
            for (int j = 0; j < 3; ++j) {
                for (int k = 0; k < 3; ++k) {
                    before[row] += weights[2][j][k] * values[row + j][k];
                    here[row] += weights[1][j][k] * values[row + j][k];
                    after += weights[0][j][k] * values[row + j][k];
                }
            }
            if (step > 0 && z <= depth && top + row < height) {
                output[((z - 1) * height + top + row) * width + x] = before[row];
            }
            before[row] = here[row];
            here[row] = after;
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + TY - 1) / TY, (depth + TZ - 1) / TZ);
    conv3d<<<grid, BX>>>(input, output, depth, height, width);
}
