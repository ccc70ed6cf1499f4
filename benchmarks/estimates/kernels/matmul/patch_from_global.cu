// A patch of outputs in registers, with no shared memory.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * TM;
    const int left = blockIdx.x * 32 * TN + threadIdx.x;
    float sums[TM][TN] = {};
    for (int i = 0; i < k; ++i) {
        float u[TM], v[TN];
        for (int r = 0; r < TM; ++r) u[r] = a[min(top + r, m - 1) * k + i];
        for (int s = 0; s < TN; ++s) v[s] = b[i * n + min(left + 32 * s, n - 1)];
        for (int r = 0; r < TM; ++r) {
            for (int s = 0; s < TN; ++s) sums[r][s] += u[r] * v[s];
        }
    }
#pragma unroll
    for (int r = 0; r < TM; ++r) {
#pragma unroll
        for (int s = 0; s < TN; ++s) {
            if (top + r < m && left + 32 * s < n) c[(top + r) * n + left + 32 * s] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int across = 32 * TN, down = 8 * TM;
    matmul<<<dim3((n + across - 1) / across, (m + down - 1) / down), dim3(32, 8)>>>(a, b, c, m, n, k);
}
