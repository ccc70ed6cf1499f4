// c = a b in true float32. A multiprocessor issues one instruction per cycle and scheduler, so the aim throughout is
// that nearly every instruction is a multiply-add that does not stall.
//
// - a is transposed first, and both inputs are padded with zeros to whole tiles, so the main loop has no guards.
// - A block makes a 128 x 256 tile of c and each thread 8 x 16 of it: 6 reads of shared memory per 128 multiply-adds.
// - The next slab of k is copied to shared memory, and the next operands to registers, while this one is multiplied.
// - Tiles that would leave the last wave of blocks part empty are cut along k into equal shares, one for each
//   multiprocessor ("stream-K"). A second kernel adds the pieces in a fixed order, so the result is repeatable.
//
// The main loop is sensitive to how ptxas schedules it: edits that change nothing else, such as the direction of the
// snake in `multiply` or an unsigned thread index, cost up to 7%. Time every change.

namespace {

constexpr int tile_m = 128, tile_n = 256, slab_k = 16;
constexpr int thread_m = 8, thread_n = 16;
constexpr int lanes_m = 4, lanes_n = 8;  // A warp's shape.
constexpr int threads = tile_m * tile_n / (thread_m * thread_n);
constexpr int warps_n = tile_n / (lanes_n * thread_n);
constexpr int least_share = 4;  // In slabs. A shorter piece costs more to store and add than it saves.

struct alignas(16) Slab {
    float a[slab_k][tile_m];
    float b[slab_k][tile_n];
};
static_assert(2 * sizeof(Slab) <= 48 * 1024, "every card gives a block this much shared memory");

// What one thread multiplies for one value of k. Its rows, and its columns, come in runs of 4 that alternate with
// those of the other lanes, so that a warp reads shared memory without bank conflicts.
struct alignas(16) Operands {
    float a[thread_m];
    float b[thread_n];
};

using Sums = float[thread_m][thread_n];

// The work is a list of slabs, tile by tile. The first `whole` blocks take a tile each, and the others a share each.
struct Plan {
    int m, n;
    int padded_m, padded_n;
    int slabs;  // Per tile.
    int tiles;
    int whole;
    int share;  // In slabs.

    __device__ int top(int tile) const { return tile / (padded_n / tile_n) * tile_m; }
    __device__ int left(int tile) const { return tile % (padded_n / tile_n) * tile_n; }
    // Where a share keeps its piece of a tile. From one piece to the next, the share or the tile goes up.
    __device__ int piece(int share_index, int tile) const { return (share_index + tile - whole) * tile_m * tile_n; }
};

__device__ float4& quad(float& first) { return reinterpret_cast<float4&>(first); }
__device__ const float4& quad(const float& first) { return reinterpret_cast<const float4&>(first); }

__device__ void start_copy(float& to, const float& from) {
#if __CUDA_ARCH__ >= 800
    const unsigned address = __cvta_generic_to_shared(&to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(&from) : "memory");
#else
    quad(to) = quad(from);
#endif
}

__device__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

__device__ void read(Operands& to, const Slab& slab, int i, int row, int col) {
    for (int p = 0; p < thread_m; p += 4) quad(to.a[p]) = quad(slab.a[i][row + p * lanes_m]);
    for (int q = 0; q < thread_n; q += 4) quad(to.b[q]) = quad(slab.b[i][col + q * lanes_n]);
}

// The order snakes, so that each multiply-add shares an operand with the one before. That operand comes from the reuse
// cache, and the two register banks can supply the other two in one cycle.
__device__ void multiply(Sums& sums, const Operands& from) {
#pragma unroll
    for (int q = 0; q < thread_n; ++q) {
#pragma unroll
        for (int step = 0; step < thread_m; ++step) {
            const int p = q % 2 == 0 ? step : thread_m - 1 - step;
            sums[p][q] = fmaf(from.a[p], from.b[q], sums[p][q]);
        }
    }
}

// Adds `count` slabs to `sums`. `a` and `b` point at the corner of the first.
__device__ void accumulate(Sums& sums, const float* a, const float* b, int count, int row, int col, const Plan& plan) {
    __shared__ Slab slabs[2];
    constexpr int copiers = threads / slab_k;  // Per value of k.
    const int thread = threadIdx.x, copy_k = thread / copiers, copy_at = thread % copiers * 4;
    a += copy_k * plan.padded_m + copy_at;
    b += copy_k * plan.padded_n + copy_at;
    const auto fetch = [&](Slab& slab) {
        for (int at = 0; at < tile_n; at += 4 * copiers) start_copy(slab.b[copy_k][copy_at + at], b[at]);
        for (int at = 0; at < tile_m; at += 4 * copiers) start_copy(slab.a[copy_k][copy_at + at], a[at]);
        a += slab_k * plan.padded_m;
        b += slab_k * plan.padded_n;
    };

    fetch(slabs[0]);
    finish_copies();
    if (count > 1) fetch(slabs[1]);
    Operands operands[2];
    read(operands[0], slabs[0], 0, row, col);
#pragma unroll 1
    for (int now = 0; count > 0; --count, now ^= 1) {
#pragma unroll
        for (int i = 0; i < slab_k - 1; ++i) {
            read(operands[(i + 1) % 2], slabs[now], i + 1, row, col);
            multiply(sums, operands[i % 2]);
        }
        // This slab's last operands are in registers by now, so one barrier both frees it and completes the next.
        finish_copies();
        read(operands[0], slabs[now ^ 1], 0, row, col);
        if (count > 2) fetch(slabs[now]);
        multiply(sums, operands[1]);
    }
    __syncthreads();
}

// Stores four neighbours in a row that has `room` columns left, or as many as fit. Rows are `stride` apart.
__device__ void store(float* at, int room, int stride, float4 values) {
    if (stride % 4 == 0) {
        if (room > 0) quad(*at) = values;
    } else {
        if (room > 0) at[0] = values.x;
        if (room > 1) at[1] = values.y;
        if (room > 2) at[2] = values.z;
        if (room > 3) at[3] = values.w;
    }
}

__global__ void __launch_bounds__(threads, 1)
    matmul(const float* __restrict__ a, const float* __restrict__ b, float* c, float* pieces, Plan plan) {
    const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;
    const int row = warp / warps_n * lanes_m * thread_m + lane / lanes_n * 4;
    const int col = warp % warps_n * lanes_n * thread_n + lane % lanes_n * 4;
    const int share = static_cast<int>(blockIdx.x) - plan.whole;
    int at = share < 0 ? blockIdx.x * plan.slabs : plan.whole * plan.slabs + share * plan.share;
    const int end = share < 0 ? at + plan.slabs : min(at + plan.share, plan.tiles * plan.slabs);

    while (at < end) {
        const int tile = at / plan.slabs, first = at % plan.slabs, count = min(plan.slabs - first, end - at);
        const int top = plan.top(tile), left = plan.left(tile);
        at += count;
        Sums sums = {};
        accumulate(sums, a + first * slab_k * plan.padded_m + top, b + first * slab_k * plan.padded_n + left, count,
                   row, col, plan);

        const bool complete = count == plan.slabs;
        float* out = complete ? c + top * plan.n + left : pieces + plan.piece(share, tile);
        const int stride = complete ? plan.n : tile_n;
#pragma unroll
        for (int p = 0; p < thread_m; ++p) {
            const int out_row = row + p / 4 * 4 * lanes_m + p % 4;
#pragma unroll
            for (int q = 0; q < thread_n; q += 4) {
                // Adding zero makes a copy. A float4 store of the sums themselves would tie each to the register bank
                // of its b operand, and the main loop would pay for that in bank conflicts.
                const float* s = &sums[p][q];
                const float4 values = {s[0] + 0.0f, s[1] + 0.0f, s[2] + 0.0f, s[3] + 0.0f};
                const int out_col = col + q * lanes_n;
                if (top + out_row < plan.m)
                    store(out + out_row * stride + out_col, plan.n - left - out_col, stride, values);
            }
        }
    }
}

// Adds up the pieces of the tiles that were cut. blockIdx.y counts the tiles after the whole ones.
__global__ void add_pieces(const float* __restrict__ pieces, float* __restrict__ c, Plan plan) {
    const int tile = plan.whole + blockIdx.y, at = 4 * (blockIdx.x * threads + threadIdx.x);
    const int first = blockIdx.y * plan.slabs / plan.share, last = ((blockIdx.y + 1) * plan.slabs - 1) / plan.share;
    const int row = plan.top(tile) + at / tile_n, col = plan.left(tile) + at % tile_n;
    if (first == last || row >= plan.m || col >= plan.n) return;
    float4 sum = {};
    for (int share = first; share <= last; ++share) {
        const float4 part = quad(pieces[plan.piece(share, tile) + at]);
        sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
    }
    store(c + row * plan.n + col, plan.n - col, plan.n, sum);
}

// Copies a matrix of rows x cols into a larger one of gridDim.y x padded_cols.
__global__ void pad(const float* __restrict__ from, float* __restrict__ to, int rows, int cols, int padded_cols) {
    const int row = blockIdx.y, col = 4 * (blockIdx.x * threads + threadIdx.x);
    if (col >= padded_cols) return;
    const auto value = [&](int i) { return row < rows && col + i < cols ? from[row * cols + col + i] : 0.0f; };
    quad(to[row * padded_cols + col]) = {value(0), value(1), value(2), value(3)};
}

constexpr int square = 64;
static_assert(tile_m % square == 0, "the squares of the transpose cover the padded rows exactly");

// Copies a (m x k) into its transpose, padded to padded_k x padded_m.
__global__ void transpose(const float* __restrict__ a, float* __restrict__ to, int m, int k, int padded_m,
                          int padded_k) {
    __shared__ float staged[square][square + 1];
    const int x = threadIdx.x % square, y = threadIdx.x / square;
    const int top = blockIdx.y * square, left = blockIdx.x * square;
#pragma unroll
    for (int i = 0; i < square; i += threads / square) {
        staged[y + i][x] = top + y + i < m && left + x < k ? a[(top + y + i) * k + left + x] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < square; i += threads / square) {
        if (left + y + i < padded_k) to[(left + y + i) * padded_m + top + x] = staged[x][y + i];
    }
}

int divide_up(int size, int part) { return (size + part - 1) / part; }

Plan make_plan(int m, int n, int k) {
    int device = 0, multiprocessors = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    const int down = divide_up(m, tile_m), across = divide_up(n, tile_n), slabs = divide_up(k, slab_k);
    const int tiles = down * across, cut = tiles % multiprocessors;
    const int share = max(divide_up(cut * slabs, multiprocessors), least_share);
    return {m, n, down * tile_m, across * tile_n, slabs, tiles, tiles - cut, share};
}

// Kept between calls, because cudaFree waits for the card.
float* scratch(size_t floats) {
    static float* memory = nullptr;
    static size_t capacity = 0;
    if (floats > capacity) {
        cudaFree(memory);
        cudaMalloc(&memory, floats * sizeof(float));
        capacity = floats;
    }
    return memory;
}

}  // namespace

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const Plan plan = make_plan(m, n, k);
    const int padded_k = plan.slabs * slab_k;
    const int cut = plan.tiles - plan.whole, shares = divide_up(cut * plan.slabs, plan.share);
    const int a_size = padded_k * plan.padded_m;
    const int b_size = padded_k == k && plan.padded_n == n ? 0 : padded_k * plan.padded_n;
    float* const packed_a = scratch(a_size + b_size + (shares + cut) * tile_m * tile_n);
    float* const packed_b = packed_a + a_size;
    float* const pieces = packed_b + b_size;

    transpose<<<dim3(divide_up(padded_k, square), plan.padded_m / square), threads>>>(a, packed_a, m, k, plan.padded_m,
                                                                                      padded_k);
    if (b_size > 0) {
        pad<<<dim3(divide_up(plan.padded_n, 4 * threads), padded_k), threads>>>(b, packed_b, k, n, plan.padded_n);
    }
    matmul<<<plan.whole + shares, threads>>>(packed_a, b_size > 0 ? packed_b : b, c, pieces, plan);
    if (cut > 0) add_pieces<<<dim3(tile_m * tile_n / (4 * threads), cut), threads>>>(pieces, c, plan);
}
