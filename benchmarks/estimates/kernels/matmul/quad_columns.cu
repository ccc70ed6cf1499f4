// No shared memory. A thread makes four neighbouring outputs, from a float4 of b where its rows allow.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * BY + threadIdx.y, col = 4 * (blockIdx.x * BX + threadIdx.x);
    if (row >= m || col >= n) return;
    if (n % 4 == 0) {
        float4 sum{};
        for (int i = 0; i < k; ++i) {
            const float u = a[row * k + i];
            const float4 v = *reinterpret_cast<const float4*>(&b[i * n + col]);
            sum = {sum.x + u * v.x, sum.y + u * v.y, sum.z + u * v.z, sum.w + u * v.w};
        }
        *reinterpret_cast<float4*>(&c[row * n + col]) = sum;
        return;
    }
    for (int j = col; j < min(col + 4, n); ++j) {
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + j];
        c[row * n + j] = sum;
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + 4 * BX - 1) / (4 * BX), (m + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k);
}
