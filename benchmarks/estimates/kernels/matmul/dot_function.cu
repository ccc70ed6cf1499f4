// A thread per output calls a strided dot product, as in BLAS, which sums in float32 or float64.
__device__ float dot(int count, const float* p, int p_step, const float* q, int q_step) {
    SUM total = 0;
    for (int i = 0; i < count; ++i) total += p[i * p_step] * q[i * q_step];
    return static_cast<float>(total);
}

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int j = blockIdx.y * blockDim.y + threadIdx.y;
    const int row = ROW_ON_X ? i : j;
    const int col = ROW_ON_X ? j : i;
    if (row < m && col < n) c[row * n + col] = dot(k, a + row * k, 1, b + col, n);
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid(((ROW_ON_X ? m : n) + BX - 1) / BX, ((ROW_ON_X ? n : m) + BY - 1) / BY);
    multiply<<<grid, dim3(BX, BY)>>>(a, b, c, m, n, k);
}
