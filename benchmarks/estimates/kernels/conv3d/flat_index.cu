// A flat grid strides over the volume, and finds each place by division.
#include <cstdint>

__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const INDEX cells = static_cast<INDEX>(depth) * height * width;
    for (INDEX at = blockIdx.x * blockDim.x + threadIdx.x; at < cells; at += gridDim.x * blockDim.x) {
        const INDEX x = at % width, y = at / width % height, z = at / width / height;
        float sum = 0.0f;
#pragma unroll
        for (int tap = 0; tap < 27; ++tap) {
            const INDEX zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
            if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
                sum += weights[tap] * input[(zi * height + yi) * width + xi];
        }
        output[at] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<min((depth * height * width + 256 - 1) / 256, MOST_BLOCKS), 256>>>(input, output, depth, height, width);
}
