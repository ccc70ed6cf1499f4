// The host loops over k, and each launch adds the product of RANK columns of a and RANK rows of b to c.
__global__ void update(const float* a, const float* b, float* c, int m, int n, int k, int from) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    float sum = from == 0 ? 0.0f : c[row * n + col];
    for (int i = from; i < min(k, from + RANK); ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    for (int from = 0; from < k; from += RANK)
        update<<<dim3((n + BX - 1) / BX, (m + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k, from);
}
