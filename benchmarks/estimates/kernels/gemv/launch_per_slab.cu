// One launch for each slab of columns, whose part of x fits shared memory. A thread per row adds to y.
__global__ void add_slab(const float* a, const float* x, float* y, int rows, int cols, int first) {
    __shared__ float staged[SLAB];
    const int width = min(SLAB, cols - first), row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = threadIdx.x; i < width; i += blockDim.x) staged[i] = x[first + i];
    __syncthreads();
    if (row >= rows) return;
    float sum = 0.0f;
    for (int i = 0; i < width; ++i) sum += a[row * cols + first + i] * staged[i];
    y[row] += sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    for (int first = 0; first < cols; first += SLAB) {
        add_slab<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, x, y, rows, cols, first);
    }
}
