// A thread per output, straight from global memory, either way round.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int row = ROW_ON_X ? x : y;
    const int col = ROW_ON_X ? y : x;
    if (row >= m || col >= n) return;
    float sum = 0.0f;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int across = ROW_ON_X ? m : n;
    const int down = ROW_ON_X ? n : m;
    matmul<<<dim3((across + BX - 1) / BX, (down + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k);
}
