// A 3x3x3 correlation at close to the speed of a copy. Each thread marches a patch of 4 x 4 outputs through z: it reads
// each plane of the patch and its halo once, and adds it to the three planes of outputs that it touches. The caches
// supply what neighbouring patches share, so there is no shared memory and no barrier. While one plane is added, the
// next is on its way to registers, and later ones to L2.
//
// How far a block marches depends on what is scarcer on the card; see `Bricks` and `Slabs`.

namespace {

constexpr int lanes = 32;
constexpr int patch_x = 4, patch_y = 4;
static_assert(patch_x == 4, "a row of a patch is one float4");

// Where memory is the limit, as on an H100. Thin blocks end quickly and in order, so the card as a whole sweeps through
// memory much as a copy does. It reads each value 1.8 times, but from L2.
struct Bricks {
    static constexpr int warps_x = 1, warps_y = 4, planes = 4;
    static constexpr int blocks_per_multiprocessor = 2;  // So few leave registers for several planes of loads.
    static constexpr int planes_unrolled = 6, planes_prefetched = 4;
    static constexpr bool streams_output = true;  // Which leaves L2 to the halos.
    static constexpr bool alternates = false;
};

// Where memory is so fast that L2 cannot supply those halos, as on an H200. Wide, deep blocks read each value 1.2
// times. Every other one marches downwards, so that two neighbours read their common planes at about the same time.
struct Slabs {
    static constexpr int warps_x = 4, warps_y = 4, planes = 32;
    static constexpr int blocks_per_multiprocessor = 1;
    static constexpr int planes_unrolled = 2, planes_prefetched = 1;
    static constexpr bool streams_output = false;
    static constexpr bool alternates = true;
};

struct Mask {
    float at[3][3][3];
};

// Passed by value, they arrive in constant memory with the launch and need no copy of their own.
struct Masks {
    Mask marching[2];  // Upwards, and downwards.
};

// Columns x - 1 to x + 4 of one input row, with zeros outside the volume.
struct Row {
    float4 own;
    float left, right;
};

// `at` points at column x. Aligned says that width is a multiple of 4, so that a float4 may start there.
template <bool Aligned>
__device__ Row load_row(const float* at, bool exists, int x, int width) {
    Row row{};
    if constexpr (Aligned) {
        if (exists && x < width) row.own = *reinterpret_cast<const float4*>(at);
    } else {
        if (exists && x < width) row.own.x = at[0];
        if (exists && x + 1 < width) row.own.y = at[1];
        if (exists && x + 2 < width) row.own.z = at[2];
        if (exists && x + 3 < width) row.own.w = at[3];
    }
    if (exists && x > 0 && x < width) row.left = at[-1];
    if (exists && x + 4 < width) row.right = at[4];
    return row;
}

__device__ void unpack(float (&values)[patch_x + 2], const Row& row) {
    values[1] = row.own.x, values[2] = row.own.y, values[3] = row.own.z, values[4] = row.own.w;
    values[0] = row.left, values[5] = row.right;
}

template <bool Aligned, bool Streaming>
__device__ void store_row(float* at, const float (&sums)[patch_x], int x, int width) {
    const float4 four = make_float4(sums[0], sums[1], sums[2], sums[3]);
    if constexpr (!Aligned) {
        for (int i = 0; i < patch_x; ++i) {
            if (x + i < width) at[i] = sums[i];
        }
    } else if constexpr (Streaming) {
        __stcs(reinterpret_cast<float4*>(at), four);
    } else {
        *reinterpret_cast<float4*>(at) = four;
    }
}

__device__ void prefetch_to_l2(const float* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

template <class Block, bool Aligned>
__global__ void __launch_bounds__(lanes* Block::warps_x* Block::warps_y, Block::blocks_per_multiprocessor)
    conv3d(const float* __restrict__ input, Masks masks, float* __restrict__ output, int depth, int height, int width) {
    const int lane = threadIdx.x % lanes;
    const int x = patch_x * (blockIdx.x * lanes * Block::warps_x + threadIdx.x);
    const int y = patch_y * (blockIdx.y * Block::warps_y + threadIdx.y);
    const bool downwards = Block::alternates && blockIdx.z % 2 == 1;
    const int step = downwards ? -1 : 1;
    const int z = blockIdx.z * Block::planes + (downwards ? Block::planes - 1 : 0);
    const Mask& mask = masks.marching[downwards];
    if (y >= height) return;

    // Planes count from z, in the direction of the march.
    const auto offset = [&](int plane, int row) { return ((z + step * plane) * height + y + row) * width + x; };
    const auto exists = [&](int plane, int row) {
        return unsigned(z + step * plane) < unsigned(depth) && unsigned(y + row) < unsigned(height);
    };
    // A warp's patches are 4 rows of 4 cache lines, and 16 lanes ask for one each.
    const auto prefetch = [&](int plane) {
        const int row = lane / 4, shift = 32 * (lane % 4) - patch_x * lane;
        if (row < patch_y && plane <= Block::planes && exists(plane, row) && x + shift < width) {
            prefetch_to_l2(input + offset(plane, row) + shift);
        }
    };
    Row next[patch_y + 2];
    const auto fetch = [&](int plane) {
#pragma unroll
        for (int row = -1; row <= patch_y; ++row) {
            next[row + 1] = load_row<Aligned>(input + offset(plane, row), exists(plane, row), x, width);
        }
    };
    fetch(-1);
#pragma unroll
    for (int plane = 0; plane < Block::planes_prefetched; ++plane) prefetch(plane);

    // The sums for the plane before the one at hand, and for that one itself.
    float before[patch_y][patch_x] = {}, level[patch_y][patch_x] = {};
#pragma unroll Block::planes_unrolled
    for (int plane = -1; plane <= Block::planes; ++plane) {
        float values[patch_y + 2][patch_x + 2];
#pragma unroll
        for (int row = 0; row < patch_y + 2; ++row) unpack(values[row], next[row]);
        if (plane < Block::planes) fetch(plane + 1);
        prefetch(plane + 1 + Block::planes_prefetched);

#pragma unroll
        for (int row = 0; row < patch_y; ++row) {
            float done[patch_x];
#pragma unroll
            for (int i = 0; i < patch_x; ++i) {
                done[i] = before[row][i], before[row][i] = level[row][i], level[row][i] = 0.0f;
            }
#pragma unroll
            for (int tap = 0; tap < 9; ++tap) {
                const int dy = tap / 3, dx = tap % 3;
#pragma unroll
                for (int i = 0; i < patch_x; ++i) {
                    const float value = values[row + dy][i + dx];
                    done[i] += mask.at[2][dy][dx] * value;
                    before[row][i] += mask.at[1][dy][dx] * value;
                    level[row][i] += mask.at[0][dy][dx] * value;
                }
            }
            if (plane >= 1 && exists(plane - 1, row) && x < width) {
                store_row<Aligned, Block::streams_output>(output + offset(plane - 1, row), done, x, width);
            }
        }
    }
}

int divide_up(int size, int part) { return (size + part - 1) / part; }

template <class Block, bool Aligned>
void launch(const float* input, const Masks& masks, float* output, int depth, int height, int width) {
    const dim3 block(lanes * Block::warps_x, Block::warps_y);
    const dim3 grid(divide_up(width, patch_x * block.x), divide_up(height, patch_y * block.y),
                    divide_up(depth, Block::planes));
    conv3d<Block, Aligned><<<grid, block>>>(input, masks, output, depth, height, width);
}

// An H100 has 25 GB/s for each multiprocessor, and an H200 36.
bool memory_outruns_l2() {
    int device = 0, kilohertz = 0, bits = 0, multiprocessors = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    const double bytes_per_second = 2e3 * kilohertz * bits / 8;
    return bytes_per_second > 30e9 * multiprocessors;
}

}  // namespace

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    static const bool wants_slabs = memory_outruns_l2();
    Masks masks;
    for (int tap = 0; tap < 27; ++tap) {
        const int dz = tap / 9, dy = tap / 3 % 3, dx = tap % 3;
        masks.marching[0].at[dz][dy][dx] = masks.marching[1].at[2 - dz][dy][dx] = mask[tap];
    }
    if (width % 4 != 0) {
        launch<Bricks, false>(input, masks, output, depth, height, width);
    } else if (wants_slabs) {
        launch<Slabs, true>(input, masks, output, depth, height, width);
    } else {
        launch<Bricks, true>(input, masks, output, depth, height, width);
    }
}
