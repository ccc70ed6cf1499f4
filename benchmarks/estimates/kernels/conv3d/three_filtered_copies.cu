// One launch filters every plane with each of the mask's three layers, and a second adds the shifted copies.
__constant__ float weights[27];

__global__ void filter(const float* input, float* copies, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y, z = blockIdx.z;
    if (x >= width || y >= height) return;
    float sums[3] = {};
    for (int j = 0; j < 3; ++j) {
        for (int k = 0; k < 3; ++k) {
            const int yi = y + j - 1, xi = x + k - 1;
            if (yi < 0 || yi >= height || xi < 0 || xi >= width) continue;
            const float value = input[(z * height + yi) * width + xi];
            for (int i = 0; i < 3; ++i) sums[i] += weights[i * 9 + j * 3 + k] * value;
        }
    }
    for (int i = 0; i < 3; ++i) copies[((i * depth + z) * height + y) * width + x] = sums[i];
}

__global__ void join(const float* copies, float* output, int count, int plane) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    float sum = copies[count + at];
    if (at >= plane) sum += copies[at - plane];
    if (at + plane < count) sum += copies[2 * count + at + plane];
    output[at] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int count = depth * height * width;
    float* copies = nullptr;
    cudaMalloc(&copies, 3 * sizeof(float) * count);
    filter<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, depth), dim3(BX, BY)>>>(input, copies, depth, height,
                                                                                         width);
    join<<<(count + BX * BY - 1) / (BX * BY), BX * BY>>>(copies, output, count, height * width);
    cudaFree(copies);
}
