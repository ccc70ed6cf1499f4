// The textbook's tiles with threadIdx.x on the rows, with or without a column of padding.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[SIDE][SIDE + PADDING];
    __shared__ float b_tile[SIDE][SIDE + PADDING];
    const int r = threadIdx.x, s = threadIdx.y;
    const int row = blockIdx.x * SIDE + r, col = blockIdx.y * SIDE + s;
    float sum = 0.0f;
    for (int phase = 0; phase < (k - 1) / SIDE + 1; ++phase) {
        a_tile[r][s] = 0.0f;
        b_tile[r][s] = 0.0f;
        if (row < m && phase * SIDE + s < k) a_tile[r][s] = a[row * k + phase * SIDE + s];
        if (col < n && phase * SIDE + r < k) b_tile[r][s] = b[(phase * SIDE + r) * n + col];
        __syncthreads();
        for (int i = 0; i < SIDE; ++i) sum += a_tile[r][i] * b_tile[i][s];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((m - 1) / SIDE + 1, (n - 1) / SIDE + 1), dim3(SIDE, SIDE)>>>(a, b, c, m, n, k);
}
