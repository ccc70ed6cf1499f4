// A block per row: shuffles within each warp, and then among the warps' sums.
__device__ float warp_sum(float value) {
    for (int half = warpSize / 2; half > 0; half /= 2) value += __shfl_down_sync(~0U, value, half);
    return value;
}

__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float of_warp[32];
    const float* row = a + static_cast<size_t>(blockIdx.x) * cols;
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) sum = fmaf(row[col], __ldg(&x[col]), sum);
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    sum = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0.0f);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, THREADS>>>(a, x, y, cols); }
