// A warp loads each row once, and takes the neighbours in x from other lanes.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * 30 + threadIdx.x - 1;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (y >= height || z >= depth) return;
    float sum = 0.0f;
#pragma unroll
    for (int line = 0; line < 9; ++line) {
        const int zi = z + line / 3 - 1, yi = y + line % 3 - 1;
        const float cell = zi >= 0 && zi < depth && yi >= 0 && yi < height && x >= 0 && x < width
                               ? input[(zi * height + yi) * width + x]
                               : 0.0f;
        sum += weights[3 * line] * __shfl_up_sync(0xffffffff, cell, 1) + weights[3 * line + 1] * cell +
               weights[3 * line + 2] * __shfl_down_sync(0xffffffff, cell, 1);
    }
    if (threadIdx.x >= 1 && threadIdx.x <= 30 && x < width) output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 30 - 1) / 30, (height + BY - 1) / BY, (depth + BZ - 1) / BZ), dim3(32, BY, BZ)>>>(
        input, output, depth, height, width);
}
