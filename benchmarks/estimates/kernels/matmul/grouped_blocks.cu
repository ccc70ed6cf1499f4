// Blocks are renumbered in groups of rows for the cache. Two sets of tiles take turns, and are read as float4.
constexpr int tile_rows = 64 * QUADS_DOWN, tile_cols = 128, threads = 256;

struct __align__(16) Tiles {
    float a[DEPTH][tile_rows + 4];
    float b[DEPTH][tile_cols];
};

__device__ void fill(Tiles& tiles, const float* a, const float* b, int top, int left, int first, int m, int n, int k) {
#pragma unroll
    for (int step = 0; step < DEPTH * tile_rows / threads; ++step) {
        const int cell = step * threads + threadIdx.x, r = cell / DEPTH, i = cell % DEPTH;
        tiles.a[i][r] = top + r < m && first + i < k ? __ldg(a + (top + r) * k + first + i) : 0.0f;
    }
#pragma unroll
    for (int step = 0; step < DEPTH * tile_cols / threads; ++step) {
        const int cell = step * threads + threadIdx.x, i = cell / tile_cols, s = cell % tile_cols;
        tiles.b[i][s] = left + s < n && first + i < k ? __ldg(b + (first + i) * n + left + s) : 0.0f;
    }
}

__device__ void read_quad(float* to, const float* from) {
    const float4 quad = *reinterpret_cast<const float4*>(from);
    to[0] = quad.x;
    to[1] = quad.y;
    to[2] = quad.z;
    to[3] = quad.w;
}

__global__ void __launch_bounds__(threads, 2) matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ Tiles tiles[2];
    const int down = (m + tile_rows - 1) / tile_rows, across = (n + tile_cols - 1) / tile_cols;
    const int group_top = blockIdx.x / (GROUP * across) * GROUP, within = blockIdx.x % (GROUP * across);
    const int group_rows = min(GROUP, down - group_top);
    const int top = (group_top + within % group_rows) * tile_rows, left = within / group_rows * tile_cols;
    const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
    float sums[4 * QUADS_DOWN][8] = {};
    fill(tiles[0], a, b, top, left, 0, m, n, k);
    for (int first = 0, turn = 0; first < k; first += DEPTH, turn ^= 1) {
        __syncthreads();
        if (first + DEPTH < k) fill(tiles[turn ^ 1], a, b, top, left, first + DEPTH, m, n, k);
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            float from_a[4 * QUADS_DOWN], from_b[8];
            for (int q = 0; q < QUADS_DOWN; ++q) read_quad(from_a + 4 * q, &tiles[turn].a[i][64 * q + y]);
            for (int q = 0; q < 2; ++q) read_quad(from_b + 4 * q, &tiles[turn].b[i][64 * q + x]);
            for (int r = 0; r < 4 * QUADS_DOWN; ++r) {
                for (int s = 0; s < 8; ++s) sums[r][s] = fmaf(from_a[r], from_b[s], sums[r][s]);
            }
        }
    }
#pragma unroll
    for (int r = 0; r < 4 * QUADS_DOWN; ++r) {
        for (int s = 0; s < 8; ++s) {
            const int row = top + r / 4 * 64 + y + r % 4, col = left + s / 4 * 64 + x + s % 4;
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int blocks = (m + tile_rows - 1) / tile_rows * ((n + tile_cols - 1) / tile_cols);
    matmul<<<blocks, threads>>>(a, b, c, m, n, k);
}
