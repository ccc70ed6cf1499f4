// A thread per output works out one bit for each tap that lies inside, and takes the mask from shared memory.
__global__ void conv3d(const float* input, float* output, int depth, int height, int width, const float* mask) {
    __shared__ float weights[27];
    const int t = (threadIdx.z * BY + threadIdx.y) * BX + threadIdx.x;
    if (t < 27) weights[t] = mask[t];
    __syncthreads();
    const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y, z = blockIdx.z * BZ + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    unsigned outside = 0;
    if (x == 0) outside |= 0111111111;
    if (x == width - 1) outside |= 0444444444;
    if (y == 0) outside |= 0007007007;
    if (y == height - 1) outside |= 0700700700;
    if (z == 0) outside |= 0000000777;
    if (z == depth - 1) outside |= 0777000000;
    const unsigned inside = ~outside;
    const int at = (z * height + y) * width + x;
    float sum = 0.0f;
    for (int tap = 0; tap < 27; ++tap) {
        if (inside >> tap & 1)
            sum += weights[tap] * input[at + ((tap / 9 - 1) * height + tap / 3 % 3 - 1) * width + tap % 3 - 1];
    }
    output[at] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    float* on_device = nullptr;
    cudaMalloc(&on_device, 27 * sizeof(float));
    cudaMemcpy(on_device, mask, 27 * sizeof(float), cudaMemcpyHostToDevice);
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, (depth + BZ - 1) / BZ), dim3(BX, BY, BZ)>>>(
        input, output, depth, height, width, on_device);
    cudaFree(on_device);
}
