// The threads are numbered down the columns, as in Fortran. Each takes a few neighbouring columns of its row.
__global__ void add_down(const float* a, const float* b, float* c, int rows, int cols) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = id % rows;
    const int first = id / rows * ACROSS;
    for (int col = first; col < min(first + ACROSS, cols); ++col) {
        const int at = row * cols + col;
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int threads = rows * ((cols + ACROSS - 1) / ACROSS);
    add_down<<<(threads + THREADS - 1) / THREADS, THREADS>>>(a, b, c, rows, cols);
}
