// A thread marches along z, or along x, with three running sums.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x;
    const int v = blockIdx.y * blockDim.y + threadIdx.y;
    if (u >= (ALONG_X ? height : width) || v >= (ALONG_X ? depth : height)) return;
    const int begin = blockIdx.z * RUN, end = min(begin + RUN, ALONG_X ? width : depth);
    float sums[3] = {};
    for (int w = begin - 1; w <= end; ++w) {
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            const int ui = u + tap % 3 - 1, vi = v + tap / 3 - 1;
            const int z = ALONG_X ? vi : w, y = ALONG_X ? ui : vi, x = ALONG_X ? w : ui;
            const float cell = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width
                                   ? input[(z * height + y) * width + x]
                                   : 0.0f;
            for (int i = 0; i < 3; ++i) sums[i] += weights[ALONG_X ? tap * 3 + i : i * 9 + tap] * cell;
        }
        if (w > begin)
            output[ALONG_X ? (v * height + u) * width + w - 1 : ((w - 1) * height + v) * width + u] = sums[2];
        sums[2] = sums[1], sums[1] = sums[0], sums[0] = 0.0f;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int us = ALONG_X ? height : width, vs = ALONG_X ? depth : height, ws = ALONG_X ? width : depth;
    conv3d<<<dim3((us + BX - 1) / BX, (vs + BY - 1) / BY, (ws + RUN - 1) / RUN), dim3(BX, BY)>>>(input, output, depth,
                                                                                                 height, width);
}
