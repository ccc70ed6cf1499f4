// Register tiles. Each thread keeps PER x PER sums, so 2 * PER reads of shared memory feed PER * PER multiply-adds.

#ifndef PER
#define PER 4
#endif

constexpr int side = 16;          // A block is side x side threads,
constexpr int tile = side * PER;  // makes tile x tile elements of c,
constexpr int step = side;        // and takes this much of k at a time.

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[tile][step];
    __shared__ float b_tile[step][tile];
    const int tx = threadIdx.x, ty = threadIdx.y;
    // A thread's rows and columns are `side` apart, which keeps neighbouring threads on neighbouring addresses.
    const int first_row = blockIdx.y * tile + ty;
    const int first_col = blockIdx.x * tile + tx;

    float sum[PER][PER] = {};
    for (int base = 0; base < k; base += step) {
        for (int p = 0; p < PER; ++p) {
            const int row = first_row + p * side, col = first_col + p * side;
            a_tile[ty + p * side][tx] = row < m && base + tx < k ? a[row * k + base + tx] : 0.0f;
            b_tile[ty][tx + p * side] = base + ty < k && col < n ? b[(base + ty) * n + col] : 0.0f;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < step; ++i) {
            for (int p = 0; p < PER; ++p) {
                for (int q = 0; q < PER; ++q) sum[p][q] += a_tile[ty + p * side][i] * b_tile[i][tx + q * side];
            }
        }
        __syncthreads();
    }
    for (int p = 0; p < PER; ++p) {
        for (int q = 0; q < PER; ++q) {
            const int row = first_row + p * side, col = first_col + q * side;
            if (row < m && col < n) c[row * n + col] = sum[p][q];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 block(side, side);
    const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
    matmul<<<grid, block>>>(a, b, c, m, n, k);
}
