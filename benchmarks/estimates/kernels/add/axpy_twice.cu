// Reuses the lecture's saxpy: one launch fills c with zeros, and two more add a and b to it.
__global__ void fill(int count, float value, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) y[i] = value;
}

__global__ void saxpy(int count, float alpha, const float* x, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        y[i] = alpha * x[i] + y[i];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    const int needed = (count + THREADS - 1) / THREADS;
    const int blocks = needed < BLOCKS ? needed : BLOCKS;
    fill<<<blocks, THREADS>>>(count, 0.0f, c);
    saxpy<<<blocks, THREADS>>>(count, 1.0f, a, c);
    saxpy<<<blocks, THREADS>>>(count, 1.0f, b, c);
}
