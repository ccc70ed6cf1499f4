// A 2-D grid, whose threads each walk the whole of axis 0 (z), 1 (y) or 2 (x), and load all 27 taps at every step.
__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x, v = blockIdx.y * blockDim.y + threadIdx.y;
    const int length = AXIS == 0 ? depth : AXIS == 1 ? height : width;
    for (int step = 0; step < length; ++step) {
        const int z = AXIS == 0 ? step : v, y = AXIS == 0 ? v : AXIS == 1 ? step : u, x = AXIS == 2 ? step : u;
        if (x >= width || y >= height || z >= depth) return;
        float sum = 0.0f;
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                for (int k = 0; k < 3; ++k) {
                    const unsigned zi = z + i - 1, yj = y + j - 1, xk = x + k - 1;
                    if (zi < depth && yj < height && xk < width)
                        sum += weights[i][j][k] * input[zi * height * width + yj * width + xk];
                }
            }
        }
        output[z * height * width + y * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid(((AXIS == 2 ? height : width) + BX - 1) / BX, ((AXIS == 0 ? height : depth) + BY - 1) / BY);
    conv3d<<<grid, dim3(BX, BY)>>>(input, output, depth, height, width);
}
