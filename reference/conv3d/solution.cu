// A 3x3x3 correlation at close to the speed of a copy. Each thread makes a brick of outputs in registers: it reads the
// planes of the brick and its halo once each, and adds every one to the three planes of outputs that it touches.
// The caches supply what neighbouring bricks share, so there is no shared memory and no barrier.
//
// The bricks are thin on purpose. Blocks then end quickly and in order, so the card as a whole sweeps through memory
// much as a copy does, and finds the halos in L2. Marching through long runs of planes reads less but is slower.

#include <cstring>

namespace {

constexpr int lanes = 32, warps = 4;  // A block's warps lie above each other, and share their halo rows through L1.
constexpr int brick_x = 4, brick_y = 4, brick_z = 4;
static_assert(brick_x == 4, "a row of a brick is one float4");

// Passed by value, the mask arrives in constant memory with the launch and needs no copy of its own.
struct Mask {
    float at[3][3][3];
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

__device__ void unpack(float (&values)[brick_x + 2], const Row& row) {
    values[1] = row.own.x, values[2] = row.own.y, values[3] = row.own.z, values[4] = row.own.w;
    values[0] = row.left, values[5] = row.right;
}

template <bool Aligned>
__device__ void store_row(float* at, const float (&sums)[brick_x], int x, int width) {
    if constexpr (Aligned) {
        // A streaming store leaves L2 to the halos.
        if (x < width) __stcs(reinterpret_cast<float4*>(at), make_float4(sums[0], sums[1], sums[2], sums[3]));
    } else {
        for (int i = 0; i < brick_x; ++i) {
            if (x + i < width) at[i] = sums[i];
        }
    }
}

// Asking for only two blocks per multiprocessor frees the registers to have several planes of loads in flight.
template <bool Aligned>
__global__ void __launch_bounds__(lanes* warps, 2)
    conv3d(const float* __restrict__ input, Mask mask, float* __restrict__ output, int depth, int height, int width) {
    const int x = brick_x * (blockIdx.x * lanes + threadIdx.x);
    const int y = brick_y * (blockIdx.y * warps + threadIdx.y);
    const int z = brick_z * blockIdx.z;
    if (y >= height) return;
    const auto offset = [&](int plane, int row) { return ((z + plane) * height + y + row) * width + x; };

    Row next[brick_y + 2];
    const auto fetch = [&](int plane) {
#pragma unroll
        for (int row = -1; row <= brick_y; ++row) {
            const bool exists = z + plane >= 0 && z + plane < depth && y + row >= 0 && y + row < height;
            next[row + 1] = load_row<Aligned>(input + offset(plane, row), exists, x, width);
        }
    };
    fetch(-1);

    float sums[brick_z][brick_y][brick_x] = {};
#pragma unroll
    for (int plane = -1; plane <= brick_z; ++plane) {
        float values[brick_y + 2][brick_x + 2];
        for (int row = 0; row < brick_y + 2; ++row) unpack(values[row], next[row]);
        if (plane < brick_z) fetch(plane + 1);  // In flight during the arithmetic below.

#pragma unroll
        for (int row = 0; row < brick_y; ++row) {
#pragma unroll
            for (int tap = 0; tap < 27; ++tap) {
                const int dz = tap / 9, dy = tap / 3 % 3, dx = tap % 3;
                const int target = plane + 1 - dz;
                if (target < 0 || target >= brick_z) continue;
                for (int i = 0; i < brick_x; ++i)
                    sums[target][row][i] += mask.at[dz][dy][dx] * values[row + dy][i + dx];
            }
            const int done = plane - 1;
            if (done >= 0 && z + done < depth && y + row < height) {
                store_row<Aligned>(output + offset(done, row), sums[done][row], x, width);
            }
        }
    }
}

int divide_up(int size, int part) { return (size + part - 1) / part; }

}  // namespace

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Mask weights;
    std::memcpy(weights.at, mask, sizeof(weights.at));
    const dim3 block(lanes, warps);
    const dim3 grid(divide_up(width, brick_x * lanes), divide_up(height, brick_y * warps), divide_up(depth, brick_z));
    if (width % 4 == 0) {
        conv3d<true><<<grid, block>>>(input, weights, output, depth, height, width);
    } else {
        conv3d<false><<<grid, block>>>(input, weights, output, depth, height, width);
    }
}
