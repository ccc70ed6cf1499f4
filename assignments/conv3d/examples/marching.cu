// Marching in z. A thread walks down a column and reads only the 9 values of each new plane, which it adds to the
// three outputs that the plane touches. Their sums wait in registers.

#ifndef BX
#define BX 64
#endif
#ifndef BY
#define BY 4
#endif
#ifndef TZ
#define TZ 16
#endif

__constant__ float weights[3][3][3];

__global__ void conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x;
    const int y = blockIdx.y * BY + threadIdx.y;
    const int first = blockIdx.z * TZ;
    if (x >= width || y >= height) return;

    float before = 0.0f, here = 0.0f;  // The sums so far of outputs z - 1 and z.
#pragma unroll
    for (int step = -1; step <= TZ; ++step) {
        const int z = first + step;
        float after = 0.0f;
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) {
                const int yj = y + j - 1, xk = x + k - 1;
                const bool inside = z >= 0 && z < depth && yj >= 0 && yj < height && xk >= 0 && xk < width;
                const float value = inside ? input[(z * height + yj) * width + xk] : 0.0f;
                before += weights[2][j][k] * value;
                here += weights[1][j][k] * value;
                after += weights[0][j][k] * value;
            }
        }
        if (step > 0 && z <= depth) output[((z - 1) * height + y) * width + x] = before;
        before = here;
        here = after;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 block(BX, BY);
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + TZ - 1) / TZ);
    conv3d<<<grid, block>>>(input, output, depth, height, width);
}
