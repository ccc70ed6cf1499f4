// Only a is staged, and all threads read the same float4 of it. Each streams COLS columns of b past ROWS rows of sums.
__global__ void __launch_bounds__(THREADS)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n, int k) {
    __shared__ __align__(16) float slab[ROWS][64];
    const int top = blockIdx.y * ROWS, first = blockIdx.x * THREADS * COLS + threadIdx.x;
    float sums[ROWS][COLS] = {};
    for (int base = 0; base < k; base += 64) {
        for (int e = threadIdx.x; e < ROWS * 64; e += THREADS) {
            const int row = top + e / 64, i = base + e % 64;
            slab[e / 64][e % 64] = row < m && i < k ? a[row * k + i] : 0.0f;
        }
        __syncthreads();
#pragma unroll 2
        for (int i = 0; i < 64; i += 4) {
            float v[4][COLS];
#pragma unroll
            for (int e = 0; e < 4 * COLS; ++e) {
                const int j = base + i + e / COLS, col = first + e % COLS * THREADS;
                v[e / COLS][e % COLS] = j < k && col < n ? b[j * n + col] : 0.0f;
            }
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const float4 u = *reinterpret_cast<const float4*>(&slab[r][i]);
#pragma unroll
                for (int s = 0; s < COLS; ++s)
                    sums[r][s] =
                        fmaf(u.w, v[3][s], fmaf(u.z, v[2][s], fmaf(u.y, v[1][s], fmaf(u.x, v[0][s], sums[r][s]))));
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int e = 0; e < ROWS * COLS; ++e) {
        const int row = top + e / COLS, col = first + e % COLS * THREADS;
        if (row < m && col < n) c[row * n + col] = sums[e / COLS][e % COLS];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n + THREADS * COLS - 1) / (THREADS * COLS), (m + ROWS - 1) / ROWS), THREADS>>>(a, b, c, m, n, k);
}
