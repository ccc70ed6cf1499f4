// Shared tiles, and a square patch per thread: side by side, or spread out. Asking for many blocks makes it spill.
constexpr int side = TILE / EACH;

__global__ void __launch_bounds__(side* side, MIN_BLOCKS)
    matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[TILE][DEPTH];
    __shared__ float right[DEPTH][TILE];
    const int top = blockIdx.y * TILE, first = blockIdx.x * TILE;
    const int tx = threadIdx.x % side, ty = threadIdx.x / side;
    const auto place = [](int thread, int j) { return SPREAD ? thread + j * side : thread * EACH + j; };
    float sums[EACH][EACH] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int at = threadIdx.x; at < TILE * DEPTH; at += side * side) {
            const int r = at / DEPTH, i = at % DEPTH, j = at / TILE, s = at % TILE;
            left[r][i] = top + r < m && start + i < k ? a[(top + r) * k + start + i] : 0.0f;
            right[j][s] = start + j < k && first + s < n ? b[(start + j) * n + first + s] : 0.0f;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            for (int r = 0; r < EACH; ++r) {
                for (int s = 0; s < EACH; ++s) sums[r][s] += left[place(ty, r)][i] * right[i][place(tx, s)];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < EACH; ++r) {
#pragma unroll
        for (int s = 0; s < EACH; ++s) {
            const int row = top + place(ty, r), col = first + place(tx, s);
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), side * side>>>(a, b, c, m, n, k);
}
