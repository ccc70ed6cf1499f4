// A thread keeps its 27 cells in registers, and slides them along y.
__constant__ float weights[3][3][3];

__global__ void conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x, z = blockIdx.z * BZ + threadIdx.y, first = blockIdx.y * RUN;
    if (x >= width || z >= depth) return;
    float window[3][3][3] = {};
    for (int y = first - 2; y < min(first + RUN, height); ++y) {
        float sum = 0.0f;
        for (int i = 0; i < 3; ++i) {
            for (int k = 0; k < 3; ++k) {
                const int zi = z + i - 1, xk = x + k - 1;
                const bool inside = zi >= 0 && zi < depth && xk >= 0 && xk < width && y + 1 >= 0 && y + 1 < height;
                window[i][0][k] = window[i][1][k];
                window[i][1][k] = window[i][2][k];
                window[i][2][k] = inside ? input[(zi * height + y + 1) * width + xk] : 0.0f;
                for (int j = 0; j < 3; ++j) sum += weights[i][j][k] * window[i][j][k];
            }
        }
        if (y >= first) output[(z * height + y) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + RUN - 1) / RUN, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BZ)>>>(input, output, depth, height, width);
}
