// A thread walks a row four terms at a step, as float4 if it is asked to and the row's length allows.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    const float* line = a + row * cols;
    SUM sum = 0;
    int col = 0;
    if (VECTORS && cols % 4 == 0) {
        for (; col < cols; col += 4) {
            const float4 p = *reinterpret_cast<const float4*>(line + col);
            const float4 q = *reinterpret_cast<const float4*>(x + col);
            sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
        }
    }
    for (; col + 3 < cols; col += 4) {
        sum +=
            line[col] * x[col] + line[col + 1] * x[col + 1] + line[col + 2] * x[col + 2] + line[col + 3] * x[col + 3];
    }
    for (; col < cols; ++col) sum += line[col] * x[col];
    y[row] = static_cast<float>(sum);
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + THREADS - 1) / THREADS, THREADS>>>(a, x, y, rows, cols);
}
