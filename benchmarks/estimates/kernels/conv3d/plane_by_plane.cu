// A 2-D convolution's tile, refilled for each of the three planes that a block's one plane of outputs needs.
__constant__ float weights[3][9];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BY + 2][BX + 2];
    const int left = blockIdx.x * BX, top = blockIdx.y * BY, z = blockIdx.z;
    const int tx = threadIdx.x, ty = threadIdx.y;
    float sum = 0.0f;
    for (int i = 0; i < 3; ++i) {
        const int plane = z + i - 1;
        if (plane < 0 || plane >= depth) continue;
        for (int r = ty; r < BY + 2; r += BY) {
            for (int s = tx; s < BX + 2; s += BX) {
                const int y = top + r - 1, x = left + s - 1;
                const bool inside = y >= 0 && y < height && x >= 0 && x < width;
                tile[r][s] = inside ? input[(plane * height + y) * width + x] : 0.0f;
            }
        }
        __syncthreads();
        for (int tap = 0; tap < 9; ++tap) sum += weights[i][tap] * tile[ty + tap / 3][tx + tap % 3];
        __syncthreads();
    }
    if (top + ty < height && left + tx < width) output[(z * height + top + ty) * width + left + tx] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, depth);
    conv3d<<<grid, dim3(BX, BY)>>>(input, output, depth, height, width);
}
