// Lanes load only their own x and trade partial sums by shuffle, not inputs. A warp makes 30 x NY x NZ outputs.
__constant__ float weights[27];

__global__ void __launch_bounds__(32 * WARPS)
    conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int lane = threadIdx.x, x = blockIdx.x * 30 + lane - 1, top = (blockIdx.y * WARPS + threadIdx.y) * NY,
              front = blockIdx.z * NZ;
    if (top >= height) return;
    float v[NZ + 2][NY + 2];
#pragma unroll
    for (int p = 0; p < NZ + 2; ++p) {
#pragma unroll
        for (int r = 0; r < NY + 2; ++r) {
            const int z = front + p - 1, y = top + r - 1;
            const bool inside = x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth;
            v[p][r] = inside ? input[(z * height + y) * width + x] : 0.0f;
        }
    }
#pragma unroll
    for (int e = 0; e < NZ * NY; ++e) {
        const int p = e / NY, r = e % NY;
        float parts[3] = {};
#pragma unroll
        for (int tap = 0; tap < 27; ++tap) parts[tap % 3] += weights[tap] * v[p + tap / 9][r + tap / 3 % 3];
        const float sum =
            __shfl_up_sync(0xffffffff, parts[0], 1) + parts[1] + __shfl_down_sync(0xffffffff, parts[2], 1);
        if (lane >= 1 && lane <= 30 && x < width && top + r < height && front + p < depth)
            output[((front + p) * height + top + r) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 29) / 30, (height + WARPS * NY - 1) / (WARPS * NY), (depth + NZ - 1) / NZ),
             dim3(32, WARPS)>>>(input, output, depth, height, width);
}
