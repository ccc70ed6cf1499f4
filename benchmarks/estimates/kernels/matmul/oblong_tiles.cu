// Tiles whose three sizes differ, loaded in loops. A thread makes one output, in float32 or float64.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[BY][STEP], b_tile[STEP][BX];
    const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * BY + ty, col = blockIdx.x * BX + tx;
    SUM sum = 0;
    for (int base = 0; base < k; base += STEP) {
        for (int i = tx; i < STEP; i += BX) a_tile[ty][i] = row < m && base + i < k ? a[row * k + base + i] : 0.0f;
        for (int i = ty; i < STEP; i += BY) b_tile[i][tx] = col < n && base + i < k ? b[(base + i) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < STEP; ++i) sum += static_cast<SUM>(a_tile[ty][i]) * b_tile[i][tx];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + BX - 1) / BX, (m + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, m, n, k);
}
