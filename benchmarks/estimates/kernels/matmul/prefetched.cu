// Two sets of tiles. The next step's values wait in registers while the block works, so a step has one barrier.
constexpr int tile = 16 * PER, loads = tile * STEP / 256;

__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b, float* c, int m, int n, int k) {
    __shared__ float a_tiles[2][STEP][tile + 4], b_tiles[2][STEP][tile];
    const int t = threadIdx.x, top = blockIdx.y * tile, left = blockIdx.x * tile;
    float sums[PER][PER] = {}, next_a[loads], next_b[loads];
    for (int base = 0, set = 0; base < k + STEP; base += STEP, set ^= 1) {
        for (int l = 0; l < loads; ++l) {
            const int at = l * 256 + t;
            const int row = top + at / STEP, col = left + at % tile;
            next_a[l] = row < m && base + at % STEP < k ? a[row * k + base + at % STEP] : 0.0f;
            next_b[l] = base + at / tile < k && col < n ? b[(base + at / tile) * n + col] : 0.0f;
        }
        if (base > 0) {
#pragma unroll
            for (int i = 0; i < STEP; ++i) {
                for (int p = 0; p < PER; ++p) {
                    for (int q = 0; q < PER; ++q)
                        sums[p][q] += a_tiles[set ^ 1][i][t / 16 * PER + p] * b_tiles[set ^ 1][i][t % 16 * PER + q];
                }
            }
        }
        for (int l = 0; l < loads; ++l) {
            const int at = l * 256 + t;
            a_tiles[set][at % STEP][at / STEP] = next_a[l];
            b_tiles[set][at / tile][at % tile] = next_b[l];
        }
        __syncthreads();
    }
#pragma unroll
    for (int p = 0; p < PER; ++p) {
        for (int q = 0; q < PER; ++q) {
            const int row = top + t / 16 * PER + p, col = left + t % 16 * PER + q;
            if (row < m && col < n) c[row * n + col] = sums[p][q];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + tile - 1) / tile, (m + tile - 1) / tile), 256>>>(a, b, c, m, n, k);
}
