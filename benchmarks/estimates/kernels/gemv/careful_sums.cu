// Sums in float64, or with Kahan's correction, by a thread or a warp for each row.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = id / LANES;
    if (row >= rows) return;
    double wide = 0;
    float sum = 0.0f, lost = 0.0f;
    for (int col = id % LANES; col < cols; col += LANES) {
        if (KAHAN) {
            const float term = a[row * cols + col] * x[col] - lost, next = sum + term;
            lost = next - sum - term;
            sum = next;
        } else {
            wide += static_cast<double>(a[row * cols + col]) * x[col];
        }
    }
    if (!KAHAN) sum = wide;
    for (int half = LANES / 2; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half);
    if (id % LANES == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * LANES + 127) / 128, 128>>>(a, x, y, rows, cols);
}
