// The blocks of a fixed grid take tiles in turn.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[32][32];
    __shared__ float right[32][32];
    const int tx = threadIdx.x, ty = threadIdx.y, across = (n + 32 - 1) / 32, down = (m + 32 - 1) / 32;
    for (int tile = blockIdx.x; tile < across * down; tile += gridDim.x) {
        const int row = tile / across * 32 + ty, col = tile % across * 32 + tx;
        float sum = 0.0f;
        for (int start = 0; start < k; start += 32) {
            left[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
            right[ty][tx] = start + ty < k && col < n ? b[(start + ty) * n + col] : 0.0f;
            __syncthreads();
            for (int i = 0; i < 32; ++i) sum += left[ty][i] * right[i][tx];
            __syncthreads();
        }
        if (row < m && col < n) c[row * n + col] = sum;
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<BLOCKS, dim3(32, 32)>>>(a, b, c, m, n, k);
}
