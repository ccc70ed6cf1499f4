// Every thread loads one cell of a tile, and the inner ones make outputs.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BZ][BY][BX];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x = blockIdx.x * (BX - 2) + tx - 1, y = blockIdx.y * (BY - 2) + ty - 1,
              z = blockIdx.z * (BZ - 2) + tz - 1;
    const bool inside = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
    tile[tz][ty][tx] = inside ? input[(z * height + y) * width + x] : 0.0f;
    __syncthreads();
    if (!inside || tx == 0 || ty == 0 || tz == 0 || tx == BX - 1 || ty == BY - 1 || tz == BZ - 1) return;
    float sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap)
        sum += weights[tap] * tile[tz + tap / 9 - 1][ty + tap / 3 % 3 - 1][tx + tap % 3 - 1];
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 3) / (BX - 2), (height + BY - 3) / (BY - 2), (depth + BZ - 3) / (BZ - 2));
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
