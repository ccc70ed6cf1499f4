// Threads follow diagonals that drop a row every RUN columns and wrap round. ATOMIC adds into a cleared c.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= rows * cols) return;
    const int col = t % cols, row = (t / cols + col / RUN) % rows, at = row * cols + col;
    if (ATOMIC) {
        atomicAdd(&c[at], a[at] + b[at]);
    } else {
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    if (ATOMIC) cudaMemset(c, 0, sizeof(float) * rows * cols);
    add<<<(rows * cols + THREADS - 1) / THREADS, THREADS>>>(a, b, c, rows, cols);
}
