// Fails with bad_launch: a block has a thread for every column, but a block holds at most 1024.

__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    atomicAdd(&y[blockIdx.x], a[blockIdx.x * cols + threadIdx.x] * x[threadIdx.x]);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<rows, cols>>>(a, x, y, cols);  // <- here
}
