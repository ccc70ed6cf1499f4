// A thread per row sums pairwise: leaves of LEAF terms go on a stack in a local array, and equal subtrees merge.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float stack[16];
    int size = 0;
    for (int leaf = 0; leaf * LEAF < cols; ++leaf) {
        float sum = 0.0f;
        for (int col = leaf * LEAF; col < min(cols, (leaf + 1) * LEAF); ++col) sum += a[row * cols + col] * x[col];
        for (int bits = leaf; bits & 1; bits >>= 1) sum += stack[--size];
        stack[size++] = sum;
    }
    float total = 0.0f;
    while (size > 0) total += stack[--size];
    y[row] = total;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, x, y, rows, cols);
}
