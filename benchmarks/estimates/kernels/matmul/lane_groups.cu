// A group of lanes shares one output, reads b down its column as it lies, and adds its sums by shuffles.
__global__ void multiply(const float* a, const float* b, float* c, int n, int k) {
    const int row = blockIdx.y;
    const int col = (blockIdx.x * THREADS + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0.0f;
    if (col < n) {
        for (int i = lane; i < k; i += LANES) sum += a[row * k + i] * b[i * n + col];
    }
    for (int offset = LANES / 2; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset, LANES);
    if (lane == 0 && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n * LANES + THREADS - 1) / THREADS, m), THREADS>>>(a, b, c, n, k);
}
