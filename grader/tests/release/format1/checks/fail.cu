__global__ void scale(const float* a, const float* b, float gain, float* c, int count, int cols) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    c[at] = gain * a[at] + b[at % cols];
}

void solve(const float* a, const float* b, float gain, float* c, int rows, int cols) {
    scale<<<(rows * cols + 127) / 128, 128>>>(a, b, gain, c, rows * cols, cols);
}
