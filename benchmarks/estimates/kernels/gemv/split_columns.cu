// A thread takes a piece of a row, and neighbouring threads add to neighbouring elements of y atomically.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    const int first = blockIdx.y * PIECE;
    float sum = 0.0f;
    for (int col = first; col < min(first + PIECE, cols); ++col) sum += a[row * cols + col] * x[col];
    atomicAdd(&y[row], sum);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    gemv<<<dim3((rows + 256 - 1) / 256, (cols + PIECE - 1) / PIECE), 256>>>(a, x, y, rows, cols);
}
