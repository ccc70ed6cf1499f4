// A flat block, flat tiles and moving pointers. Each thread makes a patch that is not square.
constexpr int threads = BM / TM * (BN / TN);

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[BM * BK];
    __shared__ float b_tile[BK * BN];
    const int rows_left = m - blockIdx.y * BM, cols_left = n - blockIdx.x * BN;
    const int top = threadIdx.x / (BN / TN) * TM, left = threadIdx.x % (BN / TN) * TN;
    a += blockIdx.y * BM * k;
    b += blockIdx.x * BN;
    c += blockIdx.y * BM * n + blockIdx.x * BN;
    float sums[TM * TN] = {};
    for (int terms_left = k; terms_left > 0; terms_left -= BK, a += BK, b += BK * n) {
        for (int offset = 0; offset < BM; offset += threads / BK) {
            const int r = offset + threadIdx.x / BK, i = threadIdx.x % BK;
            a_tile[r * BK + i] = r < rows_left && i < terms_left ? a[r * k + i] : 0.0f;
        }
        for (int offset = 0; offset < BK; offset += threads / BN) {
            const int i = offset + threadIdx.x / BN, s = threadIdx.x % BN;
            b_tile[i * BN + s] = i < terms_left && s < cols_left ? b[i * n + s] : 0.0f;
        }
        __syncthreads();
        for (int i = 0; i < BK; ++i) {
            float from_a[TM], from_b[TN];
            for (int r = 0; r < TM; ++r) from_a[r] = a_tile[(top + r) * BK + i];
            for (int s = 0; s < TN; ++s) from_b[s] = b_tile[i * BN + left + s];
            for (int at = 0; at < TM * TN; ++at) sums[at] += from_a[at / TN] * from_b[at % TN];
        }
        __syncthreads();
    }
    for (int r = 0; r < TM; ++r) {
        for (int s = 0; s < TN; ++s) {
            if (top + r < rows_left && left + s < cols_left) c[(top + r) * n + left + s] = sums[r * TN + s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + BN - 1) / BN, (m + BM - 1) / BM), threads>>>(a, b, c, m, n, k);
}
