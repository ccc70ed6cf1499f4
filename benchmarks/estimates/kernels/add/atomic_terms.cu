// Clears c and adds to it atomically: the sum, or each term.
__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    if (EACH_TERM) {
        atomicAdd(&c[at], a[at]);
        atomicAdd(&c[at], b[at]);
    } else {
        atomicAdd(&c[at], a[at] + b[at]);
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    cudaMemset(c, 0, sizeof(float) * rows * cols);
    add<<<(rows * cols + 511) / 512, 512>>>(a, b, c, rows * cols);
}
