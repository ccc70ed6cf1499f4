// Three passes: sum each tile, scan those sums in one block, and scan each tile from the sum of those before it.

constexpr int BLOCK = 256;
constexpr int WARP = 32;
constexpr int STEP = 4 * BLOCK;  // What a block scans at once.
constexpr int TILE = 8 * STEP;
constexpr int MOST_TILES = (1 << 24) / TILE;

__device__ __align__(16) float tile_sums[MOST_TILES];
__device__ __align__(16) float sums_through_tile[MOST_TILES];

// Elements past the end read as zeros, and are not stored.
__device__ float4 load_four(const float* x, int at, int n) {
    if (at + 4 <= n) return *reinterpret_cast<const float4*>(x + at);
    float4 four{};
    if (at < n) four.x = x[at];
    if (at + 1 < n) four.y = x[at + 1];
    if (at + 2 < n) four.z = x[at + 2];
    return four;
}

__device__ void store_four(float* y, int at, int n, float4 four) {
    if (at + 4 <= n) {
        *reinterpret_cast<float4*>(y + at) = four;
        return;
    }
    if (at < n) y[at] = four.x;
    if (at + 1 < n) y[at + 1] = four.y;
    if (at + 2 < n) y[at + 2] = four.z;
}

struct BlockSums {
    float before;  // Of the threads before this one.
    float total;
};

__device__ BlockSums scan_block(float mine) {
    __shared__ float warp_sums[BLOCK / WARP];
    const int lane = threadIdx.x % WARP;
    const int warp = threadIdx.x / WARP;
    for (int distance = 1; distance < WARP; distance *= 2) {
        const float earlier = __shfl_up_sync(0xffffffff, mine, distance);
        if (lane >= distance) mine += earlier;
    }
    if (lane == WARP - 1) warp_sums[warp] = mine;
    const float through_neighbour = __shfl_up_sync(0xffffffff, mine, 1);
    __syncthreads();

    BlockSums sums{};
    if (lane > 0) sums.before = through_neighbour;
    for (int other = 0; other < BLOCK / WARP; ++other) {
        if (other < warp) sums.before += warp_sums[other];
        sums.total += warp_sums[other];
    }
    __syncthreads();
    return sums;
}

__device__ void scan_range(const float* x, float* y, int first, int last, float carry) {
    for (int start = first; start < last; start += STEP) {
        const int at = start + 4 * threadIdx.x;
        float4 four = load_four(x, at, last);
        four.y += four.x;
        four.z += four.y;
        four.w += four.z;
        const BlockSums sums = scan_block(four.w);
        const float before = carry + sums.before;
        store_four(y, at, last, {before + four.x, before + four.y, before + four.z, before + four.w});
        carry += sums.total;
    }
}

__global__ void sum_tiles(const float* x, int n) {
    float mine = 0;
    for (int step = 0; step < TILE; step += STEP) {
        const float4 four = load_four(x, blockIdx.x * TILE + step + 4 * threadIdx.x, n);
        mine += (four.x + four.y) + (four.z + four.w);
    }
    const float total = scan_block(mine).total;
    if (threadIdx.x == 0) tile_sums[blockIdx.x] = total;
}

__global__ void scan_tile_sums(int tiles) { scan_range(tile_sums, sums_through_tile, 0, tiles, 0); }

__global__ void scan_tiles(const float* x, float* y, int n) {
    const int first = blockIdx.x * TILE;
    float carry = 0;
    if (blockIdx.x > 0) carry = sums_through_tile[blockIdx.x - 1];
    scan_range(x, y, first, min(first + TILE, n), carry);
}

void solve(const float* x, float* y, int n) {
    const int tiles = (n + TILE - 1) / TILE;
    sum_tiles<<<tiles, BLOCK>>>(x, n);
    scan_tile_sums<<<1, BLOCK>>>(tiles);
    scan_tiles<<<tiles, BLOCK>>>(x, y, n);
}
