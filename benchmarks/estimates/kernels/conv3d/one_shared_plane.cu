// A block marches along z with a single shared plane, and each thread keeps two unfinished sums in registers.
__constant__ float weights[3][9];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float plane[(BY + 2) * (BX + 2)];
    const int left = blockIdx.x * BX, top = blockIdx.y * BY, x = left + threadIdx.x, y = top + threadIdx.y;
    const int first = blockIdx.z * PLANES, end = min(first + PLANES, depth);
    float older = 0.0f, newer = 0.0f;
    for (int z = first - 1; z <= end; ++z) {
        for (int at = threadIdx.y * BX + threadIdx.x; at < (BY + 2) * (BX + 2); at += BX * BY) {
            const int row = top + at / (BX + 2) - 1, col = left + at % (BX + 2) - 1;
            const bool inside = z >= 0 && z < depth && row >= 0 && row < height && col >= 0 && col < width;
            plane[at] = inside ? input[(z * height + row) * width + col] : 0.0f;
        }
        __syncthreads();
        float newest = 0.0f;
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            const float value = plane[(threadIdx.y + tap / 3) * (BX + 2) + threadIdx.x + tap % 3];
            newest += weights[0][tap] * value;
            newer += weights[1][tap] * value;
            older += weights[2][tap] * value;
        }
        if (z > first && y < height && x < width) output[((z - 1) * height + y) * width + x] = older;
        older = newer;
        newer = newest;
        __syncthreads();
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + PLANES - 1) / PLANES);
    conv3d<<<grid, dim3(BX, BY)>>>(input, output, depth, height, width);
}
