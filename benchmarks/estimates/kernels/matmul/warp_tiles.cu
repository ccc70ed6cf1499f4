// Each of four warps has a quarter of the block's tile, and each lane several 4 x 4 patches of that.
constexpr int tall = 2 * DOWN * 16, wide = 2 * ACROSS * 32, step = 8;

__global__ void __launch_bounds__(128) matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ __align__(16) float a_tile[step][tall], b_tile[step][wide];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int own_row = warp / 2 * (tall / 2) + lane / 8 * 4, own_col = warp % 2 * (wide / 2) + lane % 8 * 4;
    const int top = blockIdx.y * tall, left = blockIdx.x * wide;
    float sums[4 * DOWN][4 * ACROSS] = {};
    for (int base = 0; base < k; base += step) {
        for (int at = threadIdx.x; at < tall * step; at += 128) {
            const int row = top + at / step, i = base + at % step;
            a_tile[at % step][at / step] = row < m && i < k ? a[row * k + i] : 0.0f;
        }
        for (int at = threadIdx.x; at < wide * step; at += 128) {
            const int col = left + at % wide, i = base + at / wide;
            b_tile[at / wide][at % wide] = col < n && i < k ? b[i * n + col] : 0.0f;
        }
        __syncthreads();
        for (int i = 0; i < step; ++i) {
#pragma unroll
            for (int p = 0; p < 4 * DOWN; ++p) {
#pragma unroll
                for (int q = 0; q < 4 * ACROSS; ++q)
                    sums[p][q] += a_tile[i][own_row + p / 4 * 16 + p % 4] * b_tile[i][own_col + q / 4 * 32 + q % 4];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int p = 0; p < 4 * DOWN; ++p) {
#pragma unroll
        for (int q = 0; q < 4 * ACROSS; ++q) {
            const int row = top + own_row + p / 4 * 16 + p % 4, col = left + own_col + q / 4 * 32 + q % 4;
            if (row < m && col < n) c[row * n + col] = sums[p][q];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + wide - 1) / wide, (m + tall - 1) / tall), 128>>>(a, b, c, m, n, k);
}
