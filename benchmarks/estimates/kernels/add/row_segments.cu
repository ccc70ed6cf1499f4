// blockIdx.x is the row and blockIdx.y a segment of it, so neighbouring blocks lie a row apart.
__global__ void add_segment(const float* a, const float* b, float* c, int cols) {
    const int start = blockIdx.x * cols;
    int col = blockIdx.y * THREADS * STEPS + threadIdx.x;
    for (int step = 0; step < STEPS && col < cols; ++step, col += THREADS) {
        c[start + col] = a[start + col] + b[start + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int segment = THREADS * STEPS;
    add_segment<<<dim3(rows, (cols + segment - 1) / segment), THREADS>>>(a, b, c, cols);
}
