// The example block_per_row.cu, with shuffles in place of all its barriers but one.
__device__ float warp_sum(float value) {
    for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(~0U, value, half);
    return value;
}

__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float partial[32];
    const int t = threadIdx.x, row = blockIdx.x;
    float sum = 0.0f;
    for (int col = t; col < cols; col += BX) sum += a[row * cols + col] * x[col];
    sum = warp_sum(sum);
    if (t % 32 == 0) partial[t / 32] = sum;
    __syncthreads();
    if (t >= 32) return;
    sum = warp_sum(t < BX / 32 ? partial[t] : 0.0f);
    if (t == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, BX>>>(a, x, y, cols); }
