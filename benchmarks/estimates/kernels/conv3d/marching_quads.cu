// A thread marches four neighbouring outputs along z, and moves them as float4 where the rows allow.
struct Mask {
    float at[3][3][3];
};

// The four cells from x on, and one more on each side.
__device__ void read_six(const float* __restrict__ line, int x, int width, float* six) {
    if (width % 4 == 0) {
        const float4 quad = *reinterpret_cast<const float4*>(line + x);
        six[1] = quad.x;
        six[2] = quad.y;
        six[3] = quad.z;
        six[4] = quad.w;
    } else {
        for (int s = 0; s < 4; ++s) six[s + 1] = x + s < width ? line[x + s] : 0.0f;
    }
    six[0] = x > 0 ? line[x - 1] : 0.0f;
    six[5] = x + 4 < width ? line[x + 4] : 0.0f;
}

__device__ void write_four(float* line, int x, int width, const float* four) {
    if (width % 4 == 0) {
        *reinterpret_cast<float4*>(line + x) = make_float4(four[0], four[1], four[2], four[3]);
        return;
    }
    for (int s = 0; s < 4; ++s) {
        if (x + s < width) line[x + s] = four[s];
    }
}

__global__ void conv3d(const float* __restrict__ input, Mask mask, float* __restrict__ output, int depth, int height,
                       int width) {
    const int x = (blockIdx.x * BX + threadIdx.x) * 4, y = blockIdx.y * BY + threadIdx.y;
    if (x >= width || y >= height) return;
    const int first = blockIdx.z * PLANES, end = min(first + PLANES, depth);
    float sums[3][4] = {};  // Of the planes z + 1, z and z - 1.
    for (int z = first - 1; z <= end; ++z) {
#pragma unroll
        for (int j = 0; j < 3; ++j) {
            if (z < 0 || z >= depth || y + j < 1 || y + j > height) continue;
            float six[6];
            read_six(input + (z * height + y + j - 1) * width, x, width, six);
#pragma unroll
            for (int tap = 0; tap < 9; ++tap) {
                for (int s = 0; s < 4; ++s) sums[tap / 3][s] += mask.at[tap / 3][j][tap % 3] * six[s + tap % 3];
            }
        }
        if (z > first) write_four(output + ((z - 1) * height + y) * width, x, width, sums[2]);
        for (int s = 0; s < 4; ++s) {
            sums[2][s] = sums[1][s];
            sums[1][s] = sums[0][s];
            sums[0][s] = 0.0f;
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Mask copy;
    for (int tap = 0; tap < 27; ++tap) copy.at[tap / 9][tap / 3 % 3][tap % 3] = mask[tap];
    const dim3 grid((width + 4 * BX - 1) / (4 * BX), (height + BY - 1) / BY, (depth + PLANES - 1) / PLANES);
    conv3d<<<grid, dim3(BX, BY)>>>(input, copy, output, depth, height, width);
}
