// A thread walks a whole row, or a whole column.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int line = blockIdx.x * blockDim.x + threadIdx.x;
    if (line >= (WALKS_ROW ? rows : cols)) return;
    for (int step = 0; step < (WALKS_ROW ? cols : rows); ++step) {
        const int at = WALKS_ROW ? line * cols + step : step * cols + line;
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int lines = WALKS_ROW ? rows : cols;
    add<<<(lines + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, c, rows, cols);
}
