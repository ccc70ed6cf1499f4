// A block per row adds into one shared float, from every thread or from each warp.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float total;
    if (threadIdx.x == 0) total = 0.0f;
    __syncthreads();
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += BLOCK) sum += a[blockIdx.x * cols + col] * x[col];
    if (SHUFFLES) {
        for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    }
    if (!SHUFFLES || threadIdx.x % 32 == 0) atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0) y[blockIdx.x] = total;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, BLOCK>>>(a, x, y, cols); }
