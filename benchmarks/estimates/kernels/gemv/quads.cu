// A group of lanes reads a row as float4 where its length allows.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0.0f;
    if (row < rows && cols % 4 == 0) {
        for (int quad = lane; quad < cols / 4; quad += LANES) {
            const float4 u = reinterpret_cast<const float4*>(a + row * cols)[quad];
            const float4 v = reinterpret_cast<const float4*>(x)[quad];
            sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
        }
    } else if (row < rows) {
        for (int col = lane; col < cols; col += LANES) sum += a[row * cols + col] * x[col];
    }
    for (int step = LANES / 2; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (row < rows && lane == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows * LANES + 128 - 1) / 128, 128>>>(a, x, y, rows, cols);
}
