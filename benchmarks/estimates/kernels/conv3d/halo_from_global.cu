// The tile holds a block's own cells. Its halo comes from global memory, so warps diverge at every tap.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[BZ][BY][BX];
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    const bool inside = x < width && y < height && z < depth;
    tile[threadIdx.z][threadIdx.y][threadIdx.x] = inside ? input[(z * height + y) * width + x] : 0.0f;
    __syncthreads();
    if (!inside) return;
    float sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int dz = tap / 9 - 1, dy = tap / 3 % 3 - 1, dx = tap % 3 - 1;
        const unsigned i = threadIdx.z + dz, j = threadIdx.y + dy, k = threadIdx.x + dx;
        const int zi = z + dz, yi = y + dy, xi = x + dx;
        if (i < BZ && j < BY && k < BX) {
            sum += weights[tap] * tile[i][j][k];
        } else if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width) {
            sum += weights[tap] * input[(zi * height + yi) * width + xi];
        }
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ), dim3(BX, BY, BZ)>>>(
        input, output, depth, height, width);
}
