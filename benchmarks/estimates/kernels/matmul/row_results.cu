// A flat block fills its tiles in loops. Each thread makes a run of neighbouring outputs in one row of c.
constexpr int threads = BM * BN / RUN;

__global__ void __launch_bounds__(threads) multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile_a[BM * BK];
    __shared__ float tile_b[BK * BN];
    const int top = blockIdx.y * BM, left = blockIdx.x * BN;
    const int my_row = threadIdx.x / (BN / RUN);
    const int my_col = threadIdx.x % (BN / RUN) * RUN;
    float results[RUN] = {};
    for (int base = 0; base < k; base += BK) {
        for (int at = threadIdx.x; at < BM * BK; at += threads) {
            const int row = top + at / BK, col = base + at % BK;
            tile_a[at] = row < m && col < k ? a[row * k + col] : 0.0f;
        }
        for (int at = threadIdx.x; at < BK * BN; at += threads) {
            const int row = base + at / BN, col = left + at % BN;
            tile_b[at] = row < k && col < n ? b[row * n + col] : 0.0f;
        }
        __syncthreads();
        for (int i = 0; i < BK; ++i) {
            const float factor = tile_a[my_row * BK + i];
            for (int j = 0; j < RUN; ++j) results[j] += factor * tile_b[i * BN + my_col + j];
        }
        __syncthreads();
    }
    if (top + my_row >= m) return;
    for (int j = 0; j < RUN; ++j) {
        if (left + my_col + j < n) c[(top + my_row) * n + left + my_col + j] = results[j];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n + BN - 1) / BN, (m + BM - 1) / BM), threads>>>(a, b, c, m, n, k);
}
