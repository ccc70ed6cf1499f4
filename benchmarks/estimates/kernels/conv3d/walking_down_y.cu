// A thread walks along y through PLANES planes at once, with two open sums a plane. The mask is a kernel argument.
struct Mask {
    float at[3][3][3];
};

__global__ void __launch_bounds__(THREADS)
    conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width, Mask mask) {
    const int x = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * WALK, front = blockIdx.z * PLANES;
    if (x >= width) return;
    float older[PLANES] = {}, newer[PLANES] = {};
    for (int y = top - 1; y <= min(top + WALK, height); ++y) {
        float v[PLANES + 2][3];
#pragma unroll
        for (int p = 0; p < PLANES + 2; ++p) {
            const int z = front + p - 1, at = (z * height + y) * width + x;
            const bool inside = z >= 0 && z < depth && y >= 0 && y < height;
            v[p][0] = inside && x > 0 ? input[at - 1] : 0.0f;
            v[p][1] = inside ? input[at] : 0.0f;
            v[p][2] = inside && x + 1 < width ? input[at + 1] : 0.0f;
        }
#pragma unroll
        for (int p = 0; p < PLANES; ++p) {
            float done = older[p], middle = newer[p], fresh = 0.0f;
#pragma unroll
            for (int e = 0; e < 9; ++e) {
                const float value = v[p + e / 3][e % 3];
                done += mask.at[e / 3][2][e % 3] * value;
                middle += mask.at[e / 3][1][e % 3] * value;
                fresh += mask.at[e / 3][0][e % 3] * value;
            }
            if (y > top && front + p < depth) output[((front + p) * height + y - 1) * width + x] = done;
            older[p] = middle;
            newer[p] = fresh;
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Mask copy;
    for (int tap = 0; tap < 27; ++tap) copy.at[tap / 9][tap / 3 % 3][tap % 3] = mask[tap];
    conv3d<<<dim3((width + THREADS - 1) / THREADS, (height + WALK - 1) / WALK, (depth + PLANES - 1) / PLANES),
             THREADS>>>(input, output, depth, height, width, copy);
}
