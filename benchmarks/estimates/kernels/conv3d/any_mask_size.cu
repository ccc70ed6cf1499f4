// The mask's size comes at run time: three loops, or one whose counter is divided.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width, int size) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    const auto add = [&](int i, int j, int k) {
        const int zi = z + i - size / 2, yi = y + j - size / 2, xi = x + k - size / 2;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += weights[(i * size + j) * size + k] * input[(zi * height + yi) * width + xi];
    };
    if (DIVIDES) {
        for (int tap = 0; tap < size * size * size; ++tap) add(tap / (size * size), tap / size % size, tap % size);
    } else {
        for (int i = 0; i < size; ++i) {
            for (int j = 0; j < size; ++j) {
                for (int k = 0; k < size; ++k) add(i, j, k);
            }
        }
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 32 - 1) / 32, (height + 8 - 1) / 8, depth), dim3(32, 8)>>>(input, output, depth, height,
                                                                                      width, 3);
}
