// Stream-K: the steps of all tiles form one list that BLOCKS blocks cut evenly. Each adds its part of a tile to c.
constexpr int side = 16 * PATCH;

__global__ void __launch_bounds__(256, 2)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n, int k) {
    __shared__ __align__(16) float as[DEPTH][side + 4], bs[DEPTH][side];
    const int t = threadIdx.x, tx = t % 16, ty = t / 16;
    const int across = (n + side - 1) / side, steps = (k + DEPTH - 1) / DEPTH;
    const int total = across * ((m + side - 1) / side) * steps, share = (total + BLOCKS - 1) / BLOCKS;
    int at = blockIdx.x * share;
    const int end = min(total, at + share);
    while (at < end) {
        const int tile = at / steps, top = tile / across * side, left = tile % across * side;
        const int stop = min(end, (tile + 1) * steps);
        float sums[PATCH][PATCH] = {};
        for (int base = at % steps * DEPTH; at < stop; ++at, base += DEPTH) {
#pragma unroll
            for (int pass = 0; pass < side * DEPTH / 256; ++pass) {
                const int e = pass * 256 + t, row = top + e / DEPTH, i = base + e % DEPTH, j = base + e / side,
                          col = left + e % side;
                as[e % DEPTH][e / DEPTH] = row < m && i < k ? a[row * k + i] : 0.0f;
                bs[e / side][e % side] = j < k && col < n ? b[j * n + col] : 0.0f;
            }
            __syncthreads();
#pragma unroll
            for (int i = 0; i < DEPTH; ++i) {
#pragma unroll
                for (int r = 0; r < PATCH; ++r) {
#pragma unroll
                    for (int s = 0; s < PATCH; ++s)
                        sums[r][s] += as[i][ty * PATCH + r] * bs[i][s / 2 * 32 + tx * 2 + s % 2];
                }
            }
            __syncthreads();
        }
#pragma unroll
        for (int r = 0; r < PATCH; ++r) {
#pragma unroll
            for (int s = 0; s < PATCH; ++s) {
                const int row = top + ty * PATCH + r, col = left + s / 2 * 32 + tx * 2 + s % 2;
                if (row < m && col < n) atomicAdd(&c[row * n + col], sums[r][s]);
            }
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    cudaMemset(c, 0, sizeof(float) * m * n);
    multiply<<<BLOCKS, 256>>>(a, b, c, m, n, k);
}
