// A thread makes several neighbouring outputs of a row, and loads each cell for them once.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * EACH;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (first >= width || y >= height) return;
    float sums[EACH] = {};
#pragma unroll
    for (int line = 0; line < 9; ++line) {
        const int zi = z + line / 3 - 1, yi = y + line % 3 - 1;
        float cells[EACH + 2];
        for (int j = 0; j < EACH + 2; ++j) {
            const int xi = first + j - 1;
            cells[j] = zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width
                           ? input[(zi * height + yi) * width + xi]
                           : 0.0f;
        }
        for (int j = 0; j < EACH; ++j) {
            for (int k = 0; k < 3; ++k) sums[j] += weights[3 * line + k] * cells[j + k];
        }
    }
    for (int j = 0; j < EACH; ++j) {
        if (first + j < width) output[(z * height + y) * width + first + j] = sums[j];
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int across = 32 * EACH;
    conv3d<<<dim3((width + across - 1) / across, (height + 8 - 1) / 8, depth), dim3(32, 8)>>>(input, output, depth,
                                                                                              height, width);
}
