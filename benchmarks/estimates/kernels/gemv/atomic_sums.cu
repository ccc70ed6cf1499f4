// A block per row, whose threads add to y atomically: their sums, or every term.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    float sum = 0.0f;
    for (int col = threadIdx.x; col < cols; col += BLOCK) {
        const float term = a[blockIdx.x * cols + col] * x[col];
        if (EACH_TERM) atomicAdd(&y[blockIdx.x], term);
        sum += term;
    }
    if (!EACH_TERM) atomicAdd(&y[blockIdx.x], sum);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<rows, BLOCK>>>(a, x, y, cols);
}
