// A block per row, whose first thread adds up all the others' sums.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float sums[BLOCK];
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += BLOCK) sum += a[blockIdx.x * cols + col] * x[col];
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int i = 1; i < blockDim.x; ++i) sum += sums[i];
    y[blockIdx.x] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, BLOCK>>>(a, x, y, cols); }
