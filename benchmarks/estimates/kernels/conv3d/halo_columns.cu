// The example halo_threads.cu, with a run of outputs in z for each thread, which share its reads of the tile.
constexpr int side = 8, inner = side - 2, planes = side * RUN;

__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[planes + 2][side][side];
    const int tx = threadIdx.x, ty = threadIdx.y, first = threadIdx.z * RUN;
    const int x = blockIdx.x * inner + tx - 1, y = blockIdx.y * inner + ty - 1, z0 = blockIdx.z * planes;
    const bool inside = x >= 0 && x < width && y >= 0 && y < height;
    for (int plane = threadIdx.z; plane < planes + 2; plane += side) {
        const int z = z0 + plane - 1;
        tile[plane][ty][tx] = inside && z >= 0 && z < depth ? input[(z * height + y) * width + x] : 0.0f;
    }
    __syncthreads();

    if (tx == 0 || tx > inner || ty == 0 || ty > inner || !inside) return;
    float sums[RUN] = {};
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int i = tap / 9, j = tap / 3 % 3, k = tap % 3;
        for (int r = 0; r < RUN; ++r) sums[r] += weights[i][j][k] * tile[first + r + i][ty + j - 1][tx + k - 1];
    }
    for (int r = 0; r < RUN; ++r) {
        if (z0 + first + r < depth) output[((z0 + first + r) * height + y) * width + x] = sums[r];
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + inner - 1) / inner, (height + inner - 1) / inner, (depth + planes - 1) / planes);
    conv3d<<<grid, dim3(side, side, side)>>>(input, output, depth, height, width);
}
