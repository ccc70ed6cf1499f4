// Shared tiles, and a strip of outputs per thread. Where its loops are not unrolled, the strip lies in local memory.
constexpr int unroll = UNROLL;
constexpr int lines = TILE / EACH;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[TILE][TILE];
    __shared__ float right[TILE][TILE];
    const int tx = threadIdx.x, top = blockIdx.y * TILE, col = blockIdx.x * TILE + tx;
    float sums[EACH] = {};
    for (int start = 0; start < k; start += TILE) {
        for (int r = threadIdx.y; r < TILE; r += lines) {
            left[r][tx] = top + r < m && start + tx < k ? a[(top + r) * k + start + tx] : 0.0f;
            right[r][tx] = start + r < k && col < n ? b[(start + r) * n + col] : 0.0f;
        }
        __syncthreads();
#pragma unroll 8
        for (int i = 0; i < TILE; ++i) {
#pragma unroll unroll
            for (int j = 0; j < EACH; ++j) sums[j] += left[threadIdx.y * EACH + j][i] * right[i][tx];
        }
        __syncthreads();
    }
    for (int j = 0; j < EACH; ++j) {
        const int row = top + threadIdx.y * EACH + j;
        if (row < m && col < n) c[row * n + col] = sums[j];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, lines)>>>(a, b, c, m, n, k);
}
