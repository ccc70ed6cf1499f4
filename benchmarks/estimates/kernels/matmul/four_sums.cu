// A thread per output, unrolled by hand into four sums. It may read a as float4 where the rows allow.
__global__ void matmul(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n,
                       int k) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    const float* left = a + row * k;
    const float* right = b + col;
    float4 sums = {};
    int i = 0;
    for (; i + 4 <= k; i += 4, right += 4 * n) {
        const float4 four = QUAD_OF_A && k % 4 == 0 ? *reinterpret_cast<const float4*>(left + i)
                                                    : make_float4(left[i], left[i + 1], left[i + 2], left[i + 3]);
        sums.x += four.x * right[0];
        sums.y += four.y * right[n];
        sums.z += four.z * right[2 * n];
        sums.w += four.w * right[3 * n];
    }
    for (; i < k; ++i, right += n) sums.x += left[i] * right[0];
    c[row * n + col] = (sums.x + sums.y) + (sums.z + sums.w);
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + BX - 1) / BX, (m + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k);
}
