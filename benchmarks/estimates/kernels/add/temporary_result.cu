// Adds into an array of its own, and then copies that to c with cudaMemcpy or a second kernel.
__global__ void add(const float* a, const float* b, float* sums, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols) sums[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

__global__ void copy(const float* from, float* to, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) to[at] = from[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    float* sums = nullptr;
    cudaMalloc(&sums, count * sizeof(float));
    add<<<dim3((cols + SIDE - 1) / SIDE, (rows + SIDE - 1) / SIDE), dim3(SIDE, SIDE)>>>(a, b, sums, rows, cols);
    if (COPY_BY_KERNEL) {
        copy<<<(count + 1023) / 1024, 1024>>>(sums, c, count);
    } else {
        cudaMemcpy(c, sums, count * sizeof(float), cudaMemcpyDeviceToDevice);
    }
    cudaFree(sums);
}
