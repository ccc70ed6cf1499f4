// Each piece of k has its own blocks, which add to c atomically, or its own launch.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k, int first_piece) {
    __shared__ float left[16][16];
    __shared__ float right[16][16];
    const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
    const int begin = (first_piece + blockIdx.z) * PIECE;
    float sum = 0.0f;
    for (int start = begin; start < min(begin + PIECE, k); start += 16) {
        left[ty][tx] = row < m && start + tx < k ? a[row * k + start + tx] : 0.0f;
        right[ty][tx] = start + ty < k && col < n ? b[(start + ty) * n + col] : 0.0f;
        __syncthreads();
        for (int i = 0; i < 16; ++i) sum += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    if (row >= m || col >= n) return;
    if (LAUNCHES) {
        c[row * n + col] += sum;
    } else {
        atomicAdd(&c[row * n + col], sum);
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    cudaMemset(c, 0, sizeof(float) * m * n);
    const int pieces = (k + PIECE - 1) / PIECE;
    const dim3 grid((n + 16 - 1) / 16, (m + 16 - 1) / 16, LAUNCHES ? 1 : pieces);
    for (int piece = 0; piece < pieces; piece += grid.z) matmul<<<grid, dim3(16, 16)>>>(a, b, c, m, n, k, piece);
}
