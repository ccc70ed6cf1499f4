// Register patches in groups of four. Sizes that are whole tiles get a build with float4 loads and no guards.
constexpr int block_rows = 16 * TM;
constexpr int block_cols = 16 * TN;

template <bool whole>
__device__ float4 load_four(const float* matrix, int row, int col, int rows, int cols) {
    if constexpr (whole) {
        return *reinterpret_cast<const float4*>(matrix + row * cols + col);
    } else {
        float v[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) v[i] = row < rows && col + i < cols ? matrix[row * cols + col + i] : 0.0f;
        return make_float4(v[0], v[1], v[2], v[3]);
    }
}

// Where a thread's output number `i` lies along one side of the tile.
__device__ int place(int thread, int i) { return i / 4 * 64 + thread * 4 + i % 4; }

template <bool whole>
__global__ void __launch_bounds__(256)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n, int k) {
    __shared__ __align__(16) float tile_a[BK][block_rows + 4];
    __shared__ __align__(16) float tile_b[BK][block_cols];
    const int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    const int top = blockIdx.y * block_rows, left = blockIdx.x * block_cols;
    float sums[TM][TN] = {};
    for (int base = 0; base < k; base += BK) {
#pragma unroll
        for (int pass = 0; pass < block_rows * BK / 1024; ++pass) {
            const int at = pass * 1024 + threadIdx.x * 4;
            const int row = at / BK, col = at % BK;
            const float4 v = load_four<whole>(a, top + row, base + col, m, k);
            tile_a[col][row] = v.x;
            tile_a[col + 1][row] = v.y;
            tile_a[col + 2][row] = v.z;
            tile_a[col + 3][row] = v.w;
        }
#pragma unroll
        for (int pass = 0; pass < block_cols * BK / 1024; ++pass) {
            const int at = pass * 1024 + threadIdx.x * 4;
            const int row = at / block_cols, col = at % block_cols;
            *reinterpret_cast<float4*>(&tile_b[row][col]) = load_four<whole>(b, base + row, left + col, k, n);
        }
        __syncthreads();
#pragma unroll
        for (int step = 0; step < BK; ++step) {
            float from_a[TM], from_b[TN];
            for (int i = 0; i < TM; ++i) from_a[i] = tile_a[step][place(ty, i)];
            for (int j = 0; j < TN; ++j) from_b[j] = tile_b[step][place(tx, j)];
            for (int i = 0; i < TM; ++i) {
                for (int j = 0; j < TN; ++j) sums[i][j] += from_a[i] * from_b[j];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TM; ++i) {
#pragma unroll
        for (int j = 0; j < TN; ++j) {
            const int row = top + place(ty, i), col = left + place(tx, j);
            if (whole || (row < m && col < n)) c[row * n + col] = sums[i][j];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid((n + block_cols - 1) / block_cols, (m + block_rows - 1) / block_rows);
    if (m % block_rows == 0 && n % block_cols == 0 && k % BK == 0) {
        multiply<true><<<grid, 256>>>(a, b, c, m, n, k);
    } else {
        multiply<false><<<grid, 256>>>(a, b, c, m, n, k);
    }
}
