// Each warp loads whole rows of the tile. Each thread then makes runs of outputs along x, which share its reads.
__constant__ float weights[27];
constexpr int warps = 8;

__global__ void convolve(const float* input, float* output, int depth, int height, int width) {
    __shared__ float tile[TZ + 2][TY + 2][TX + 2];
    const int x0 = blockIdx.x * TX, y0 = blockIdx.y * TY, z0 = blockIdx.z * TZ;
    for (int line = threadIdx.x / 32; line < (TZ + 2) * (TY + 2); line += warps) {
        const int i = line / (TY + 2), j = line % (TY + 2);
        const int z = z0 + i - 1, y = y0 + j - 1;
        const bool inside = z >= 0 && z < depth && y >= 0 && y < height;
        for (int k = threadIdx.x % 32; k < TX + 2; k += 32) {
            const int x = x0 + k - 1;
            tile[i][j][k] = inside && x >= 0 && x < width ? input[(z * height + y) * width + x] : 0.0f;
        }
    }
    __syncthreads();
    for (int at = threadIdx.x * RUN; at < TZ * TY * TX; at += 32 * warps * RUN) {
        const int i = at / (TY * TX), j = at / TX % TY, k = at % TX;
        if (z0 + i >= depth || y0 + j >= height) continue;
        float sums[RUN] = {};
#pragma unroll
        for (int tap = 0; tap < 27; ++tap) {
#pragma unroll
            for (int r = 0; r < RUN; ++r) sums[r] += weights[tap] * tile[i + tap / 9][j + tap / 3 % 3][k + r + tap % 3];
        }
#pragma unroll
        for (int r = 0; r < RUN; ++r) {
            if (x0 + k + r < width) output[((z0 + i) * height + y0 + j) * width + x0 + k + r] = sums[r];
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    static_assert(TX % RUN == 0, "a run must not cross the end of a row of the tile");
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + TX - 1) / TX, (height + TY - 1) / TY, (depth + TZ - 1) / TZ);
    convolve<<<grid, 32 * warps>>>(input, output, depth, height, width);
}
