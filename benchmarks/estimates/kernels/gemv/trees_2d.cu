// A 2-D block takes several rows, each with a tree of its own. The rows lie along y, or along x.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float partial[ROWS][PARTS];
    const int r = ROW_ON_X ? threadIdx.x : threadIdx.y, part = ROW_ON_X ? threadIdx.y : threadIdx.x;
    const int row = blockIdx.x * ROWS + r;
    float sum = 0.0f;
    if (row < rows) {
        for (int col = part; col < cols; col += PARTS) sum += a[row * cols + col] * x[col];
    }
    partial[r][part] = sum;
    __syncthreads();
    for (int half = PARTS / 2; half > 0; half /= 2) {
        if (part < half) partial[r][part] += partial[r][part + half];
        __syncthreads();
    }
    if (part == 0 && row < rows) y[row] = partial[r][0];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + ROWS - 1) / ROWS, ROW_ON_X ? dim3(ROWS, PARTS) : dim3(PARTS, ROWS)>>>(a, x, y, rows, cols);
}
