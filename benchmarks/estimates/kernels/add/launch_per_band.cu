// One launch for each band of rows.
__global__ void add(const float* a, const float* b, float* c, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    for (int row = 0; row < rows; row += BAND) {
        const int n = min(BAND, rows - row) * cols;
        add<<<(n + 256 - 1) / 256, 256>>>(a + row * cols, b + row * cols, c + row * cols, n);
    }
}
