// The mask is an argument. Each tap reads a clamped place, and counts for nothing if that moved it.
struct Mask {
    float taps[27];
};

__global__ void conv3d(const float* input, Mask mask, float* output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y, z = blockIdx.z * BZ + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    SUM sum = 0;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        const int zc = min(max(zi, 0), depth - 1), yc = min(max(yi, 0), height - 1), xc = min(max(xi, 0), width - 1);
        const SUM value = input[(static_cast<size_t>(zc) * height + yc) * width + xc];
        sum += value * mask.taps[tap] * (zc == zi && yc == yi && xc == xi);
    }
    output[(static_cast<size_t>(z) * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Mask copy;
    for (int tap = 0; tap < 27; ++tap) copy.taps[tap] = mask[tap];
    const dim3 grid((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, copy, output, depth, height, width);
}
