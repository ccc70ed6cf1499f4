// 8 x 8 sums per thread, fed by float4 reads. The tile of a is stored transposed, so that a thread's rows lie side by
// side as its columns do, and four reads of shared memory serve 64 multiply-adds.

constexpr int threads = 256, tile = 128, step = 16;

// Four neighbours in a row of a matrix, with zeros beyond its edges. `col` is a multiple of 4.
__device__ float4 load4(const float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) return {};
    const float* at = matrix + row * cols + col;
    if (cols % 4 == 0) return *reinterpret_cast<const float4*>(at);
    return {at[0], col + 1 < cols ? at[1] : 0.0f, col + 2 < cols ? at[2] : 0.0f, col + 3 < cols ? at[3] : 0.0f};
}

// A thread's rows, and its columns, are two runs of four that lie half a tile apart.
__device__ int place(int thread, int i) { return i / 4 * (tile / 2) + thread * 4 + i % 4; }

__global__ void __launch_bounds__(threads, 2) matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ __align__(16) float a_tile[step][tile + 4];  // The padding spreads the transposing stores over banks.
    __shared__ __align__(16) float b_tile[step][tile];
    const int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    const int top = blockIdx.y * tile, left = blockIdx.x * tile;

    float sum[8][8] = {};
    for (int base = 0; base < k; base += step) {
#pragma unroll
        for (int pass = 0; pass < tile * step / (4 * threads); ++pass) {
            const int at = 4 * (pass * threads + threadIdx.x);
            const float4 u = load4(a, m, k, top + at / step, base + at % step);
            const float4 v = load4(b, k, n, base + at / tile, left + at % tile);
            a_tile[at % step + 0][at / step] = u.x;
            a_tile[at % step + 1][at / step] = u.y;
            a_tile[at % step + 2][at / step] = u.z;
            a_tile[at % step + 3][at / step] = u.w;
            *reinterpret_cast<float4*>(&b_tile[at / tile][at % tile]) = v;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < step; ++i) {
            // The compiler joins each aligned run of four reads into one.
            for (int p = 0; p < 8; ++p) {
                for (int q = 0; q < 8; ++q) sum[p][q] += a_tile[i][place(ty, p)] * b_tile[i][place(tx, q)];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int p = 0; p < 8; ++p) {
        for (int q = 0; q < 8; ++q) {
            const int row = top + place(ty, p), col = left + place(tx, q);
            if (row < m && col < n) c[row * n + col] = sum[p][q];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
    matmul<<<grid, threads>>>(a, b, c, m, n, k);
}
