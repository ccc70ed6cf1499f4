// A 3x3x3 correlation at close to the speed of a copy. Each thread owns a patch of outputs, 4 wide and patch_rows high,
// and marches it through a run of planes. A plane is read once and added to the three outputs that it touches, whose
// sums wait in registers. Neighbours in x come from the next lane, so there is no shared memory and no barrier.

namespace {

constexpr int lanes = 32;  // A warp spans 128 columns.
constexpr int warps = 4;   // A block's warps lie above each other, and share their halo rows through L1.
constexpr int patch_rows = 2;
constexpr int run = 16;  // Planes of output per block.

// Passed by value, the mask arrives in constant memory with the launch and needs no copy of its own.
struct Mask {
    float at[3][3][3];
};

// A thread's four values of one input row. `edge` is the one beyond them, for the first and last lane of a warp.
struct Row {
    float4 own;
    float edge;
};

template <bool Aligned>
__device__ Row load_row(const float* __restrict__ input, int at, bool inside, int x, int width) {
    Row row{};
    if constexpr (Aligned) {
        if (inside && x < width) row.own = *reinterpret_cast<const float4*>(input + at);
    } else {
        if (inside && x < width) row.own.x = input[at];
        if (inside && x + 1 < width) row.own.y = input[at + 1];
        if (inside && x + 2 < width) row.own.z = input[at + 2];
        if (inside && x + 3 < width) row.own.w = input[at + 3];
    }
    const int reach = threadIdx.x == 0 ? -1 : 4;
    const bool outer_lane = threadIdx.x == 0 || threadIdx.x == lanes - 1;
    if (inside && outer_lane && x + reach >= 0 && x + reach < width) row.edge = input[at + reach];
    return row;
}

template <bool Aligned>
__device__ void store_row(float* __restrict__ output, int at, const float (&sums)[4], int x, int width) {
    if constexpr (Aligned) {
        if (x < width) *reinterpret_cast<float4*>(output + at) = make_float4(sums[0], sums[1], sums[2], sums[3]);
    } else {
        for (int i = 0; i < 4; ++i) {
            if (x + i < width) output[at + i] = sums[i];
        }
    }
}

// Aligned says that width is a multiple of 4, so that every row starts where a float4 may.
template <bool Aligned>
__global__ void __launch_bounds__(lanes* warps)
    conv3d(const float* __restrict__ input, Mask mask, float* __restrict__ output, int depth, int height, int width) {
    const int x = 4 * (blockIdx.x * lanes + threadIdx.x);
    const int y = patch_rows * (blockIdx.y * warps + threadIdx.y);
    const int first = blockIdx.z * run, last = min(first + run, depth);
    if (y >= height) return;

    Row next[patch_rows + 2];
    const auto fetch = [&](int z) {
#pragma unroll
        for (int j = 0; j < patch_rows + 2; ++j) {
            const bool inside = z >= 0 && z < depth && z <= last && y + j >= 1 && y + j <= height;
            next[j] = load_row<Aligned>(input, (z * height + y + j - 1) * width + x, inside, x, width);
        }
    };
    fetch(first - 1);

    float sums[3][patch_rows][4] = {};  // Of planes z - 1, z and z + 1.
#pragma unroll 3
    for (int z = first - 1; z <= last; ++z) {
        float plane[patch_rows + 2][6];
#pragma unroll
        for (int j = 0; j < patch_rows + 2; ++j) {
            const auto [own, edge] = next[j];
            const float left = __shfl_up_sync(0xffffffff, own.w, 1);
            const float right = __shfl_down_sync(0xffffffff, own.x, 1);
            plane[j][0] = threadIdx.x == 0 ? edge : left;
            plane[j][1] = own.x, plane[j][2] = own.y, plane[j][3] = own.z, plane[j][4] = own.w;
            plane[j][5] = threadIdx.x == lanes - 1 ? edge : right;
        }
        fetch(z + 1);  // In flight during the arithmetic below.

#pragma unroll
        for (int j = 0; j < patch_rows; ++j) {
#pragma unroll
            for (int tap = 0; tap < 27; ++tap) {
                const int dz = tap / 9, dy = tap / 3 % 3, dx = tap % 3;
                for (int i = 0; i < 4; ++i) sums[2 - dz][j][i] += mask.at[dz][dy][dx] * plane[j + dy][i + dx];
            }
            if (z > first && y + j < height) {
                store_row<Aligned>(output, ((z - 1) * height + y + j) * width + x, sums[0][j], x, width);
            }
            for (int i = 0; i < 4; ++i) {
                sums[0][j][i] = sums[1][j][i];
                sums[1][j][i] = sums[2][j][i];
                sums[2][j][i] = 0.0f;
            }
        }
    }
}

int blocks(int size, int per_block) { return (size + per_block - 1) / per_block; }

}  // namespace

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Mask weights;
    memcpy(weights.at, mask, sizeof(weights.at));
    const dim3 block(lanes, warps);
    const dim3 grid(blocks(width, 4 * lanes), blocks(height, patch_rows * warps), blocks(depth, run));
    if (width % 4 == 0) {
        conv3d<true><<<grid, block>>>(input, weights, output, depth, height, width);
    } else {
        conv3d<false><<<grid, block>>>(input, weights, output, depth, height, width);
    }
}
