// A warp loads 32 elements of a row of a at once, and passes them round by shuffles.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int first = blockIdx.x * 32 * EACH + threadIdx.x;
    if (row >= m) return;
    float sums[EACH] = {};
    for (int start = 0; start < k; start += 32) {
        const float mine = start + threadIdx.x < k ? a[row * k + start + threadIdx.x] : 0.0f;
        for (int i = 0; i < min(32, k - start); ++i) {
            const float u = __shfl_sync(0xffffffff, mine, i);
            for (int j = 0; j < EACH; ++j) sums[j] += u * b[(start + i) * n + min(first + 32 * j, n - 1)];
        }
    }
    for (int j = 0; j < EACH; ++j) {
        if (first + 32 * j < n) c[row * n + first + 32 * j] = sums[j];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int across = 32 * EACH;
    matmul<<<dim3((n + across - 1) / across, (m + 8 - 1) / 8), dim3(32, 8)>>>(a, b, c, m, n, k);
}
