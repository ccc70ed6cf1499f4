// The mask lies in global memory, and may be staged in shared memory.
__global__ void conv3d(const float* mask, const float* input, float* output, int depth, int height, int width) {
    __shared__ float staged[27];
    if (STAGED) {
        if (threadIdx.y == 0 && threadIdx.x < 27) staged[threadIdx.x] = mask[threadIdx.x];
        __syncthreads();
    }
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 27; ++tap) {
        const int zi = z + tap / 9 - 1, yi = y + tap / 3 % 3 - 1, xi = x + tap % 3 - 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += (STAGED ? staged[tap] : mask[tap]) * input[(zi * height + yi) * width + xi];
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    float* copied;
    cudaMalloc(&copied, 27 * sizeof(float));
    cudaMemcpy(copied, mask, 27 * sizeof(float), cudaMemcpyHostToDevice);
    conv3d<<<dim3((width + BX - 1) / BX, (height + BY - 1) / BY, depth), dim3(BX, BY)>>>(copied, input, output, depth,
                                                                                         height, width);
    cudaFree(copied);
}
