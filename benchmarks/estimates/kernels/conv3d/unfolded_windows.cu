// Unfolds a batch of windows into a matrix, with a row for each tap or each output, and multiplies it by the mask.
__constant__ float weights[27];

__device__ int place(int window, int tap, int windows) {
    return TAP_MAJOR ? tap * windows + window : window * 27 + tap;
}

__global__ void unfold(const float* input, float* matrix, int first, int windows, int depth, int height, int width) {
    const int window = blockIdx.x * blockDim.x + threadIdx.x;
    if (window >= windows) return;
    const int centre = first + window;
    for (int tap = 0; tap < 27; ++tap) {
        const int z = centre / (height * width) + tap / 9 - 1;
        const int y = centre / width % height + tap / 3 % 3 - 1;
        const int x = centre % width + tap % 3 - 1;
        const bool inside = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
        matrix[place(window, tap, windows)] = inside ? input[(z * height + y) * width + x] : 0.0f;
    }
}

__global__ void multiply(const float* matrix, float* output, int windows) {
    const int window = blockIdx.x * blockDim.x + threadIdx.x;
    if (window >= windows) return;
    float sum = 0.0f;
    for (int tap = 0; tap < 27; ++tap) sum += weights[tap] * matrix[place(window, tap, windows)];
    output[window] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int count = depth * height * width, batch = count < 1 << BATCH_BITS ? count : 1 << BATCH_BITS;
    float* matrix = nullptr;
    cudaMalloc(&matrix, sizeof(float) * 27 * batch);
    for (int first = 0; first < count; first += batch) {
        const int windows = count - first < batch ? count - first : batch, blocks = (windows + 255) / 256;
        unfold<<<blocks, 256>>>(input, matrix, first, windows, depth, height, width);
        multiply<<<blocks, 256>>>(matrix, output + first, windows);
    }
    cudaFree(matrix);
}
