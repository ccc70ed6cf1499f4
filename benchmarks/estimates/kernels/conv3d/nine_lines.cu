// A block makes one whole row of outputs, from the nine rows round it in dynamic shared memory.
__constant__ float weights[9][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    extern __shared__ float lines[];
    const int y = blockIdx.x, z = blockIdx.y, pitch = width + 2;
    for (int line = 0; line < 9; ++line) {
        const int plane = z + line / 3 - 1, row = y + line % 3 - 1;
        const bool inside = plane >= 0 && plane < depth && row >= 0 && row < height;
        for (int x = threadIdx.x; x < width; x += blockDim.x) {
            lines[line * pitch + x + 1] = inside ? input[(plane * height + row) * width + x] : 0.0f;
        }
    }
    if (threadIdx.x < 9) lines[threadIdx.x * pitch] = lines[threadIdx.x * pitch + width + 1] = 0.0f;
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
        SUM sum = 0;
        for (int line = 0; line < 9; ++line) {
            for (int k = 0; k < 3; ++k) sum += static_cast<SUM>(weights[line][k]) * lines[line * pitch + x + k];
        }
        output[(z * height + y) * width + x] = static_cast<float>(sum);
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3(height, depth), THREADS, 9 * (width + 2) * sizeof(float)>>>(input, output, depth, height, width);
}
