// A block marches along z with a ring of four shared planes, which cp.async may fill.
#include <cuda_pipeline.h>

__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float ring[4][BY + 2][BX + 2];
    const int x0 = blockIdx.x * BX, y0 = blockIdx.y * BY, begin = blockIdx.z * RUN, end = min(begin + RUN, depth);
    const auto fill = [&](int z) {
        for (int at = threadIdx.y * BX + threadIdx.x; at < (BY + 2) * (BX + 2); at += BX * BY) {
            const int j = at / (BX + 2), k = at % (BX + 2), y = y0 + j - 1, x = x0 + k - 1;
            float* to = &ring[z & 3][j][k];
            if (!(z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width)) {
                *to = 0.0f;
            } else if (ASYNC) {
                __pipeline_memcpy_async(to, &input[(z * height + y) * width + x], sizeof(float));
            } else {
                *to = input[(z * height + y) * width + x];
            }
        }
        if (ASYNC) __pipeline_commit();
    };
    for (int z = begin - 1; z <= begin + 1; ++z) fill(z);
    const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
    for (int z = begin; z < end; ++z) {
        if (ASYNC) __pipeline_wait_prior(0);
        __syncthreads();
        if (z + 1 < end) fill(z + 2);
        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < 27; ++tap)
            sum += weights[tap] * ring[(z + tap / 9 - 1) & 3][threadIdx.y + tap / 3 % 3][threadIdx.x + tap % 3];
        if (x < width && y < height) output[(z * height + y) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + RUN - 1) / RUN), dim3(BX, BY)>>>(
        input, output, depth, height, width);
}
