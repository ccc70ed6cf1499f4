// Fails with uninitialized: the cells of the tile that lie outside the volume are never set to zero.

constexpr int SIDE = 8;
constexpr int inner = SIDE - 2;

__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[SIDE][SIDE][SIDE];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x = blockIdx.x * inner + tx - 1;
    const int y = blockIdx.y * inner + ty - 1;
    const int z = blockIdx.z * inner + tz - 1;

    const bool inside = x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth;
    if (inside) tile[tz][ty][tx] = input[(z * height + y) * width + x];
    __syncthreads();

    const bool halo = tx == 0 || tx > inner || ty == 0 || ty > inner || tz == 0 || tz > inner;
    if (halo || !inside) return;
    float sum = 0.0f;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) {
                sum += weights[i][j][k] * tile[tz + i - 1][ty + j - 1][tx + k - 1];
            }
        }
    }
    output[(z * height + y) * width + x] = sum;  // <- here
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 block(SIDE, SIDE, SIDE);
    const dim3 grid((width + inner - 1) / inner, (height + inner - 1) / inner, (depth + inner - 1) / inner);
    conv3d<<<grid, block>>>(input, output, depth, height, width);
}
