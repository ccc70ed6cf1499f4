// A block covers a tile of twice its side. A thread loads and makes its own place in each of the four quarters.
__device__ float element(const float* matrix, int row, int col, int rows, int cols) {
    return row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
}

__global__ void __launch_bounds__(SIDE* SIDE) multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float left[2 * SIDE][SIDE];
    __shared__ float right[SIDE][2 * SIDE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * 2 * SIDE + ty;
    const int col = blockIdx.x * 2 * SIDE + tx;
    float c00 = 0.0f, c01 = 0.0f, c10 = 0.0f, c11 = 0.0f;
    for (int base = 0; base < k; base += SIDE) {
        left[ty][tx] = element(a, row, base + tx, m, k);
        left[ty + SIDE][tx] = element(a, row + SIDE, base + tx, m, k);
        right[ty][tx] = element(b, base + ty, col, k, n);
        right[ty][tx + SIDE] = element(b, base + ty, col + SIDE, k, n);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < SIDE; ++i) {
            c00 += left[ty][i] * right[i][tx];
            c01 += left[ty][i] * right[i][tx + SIDE];
            c10 += left[ty + SIDE][i] * right[i][tx];
            c11 += left[ty + SIDE][i] * right[i][tx + SIDE];
        }
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = c00;
    if (row < m && col + SIDE < n) c[row * n + col + SIDE] = c01;
    if (row + SIDE < m && col < n) c[(row + SIDE) * n + col] = c10;
    if (row + SIDE < m && col + SIDE < n) c[(row + SIDE) * n + col + SIDE] = c11;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid((n + 2 * SIDE - 1) / (2 * SIDE), (m + 2 * SIDE - 1) / (2 * SIDE));
    multiply<<<grid, dim3(SIDE, SIDE)>>>(a, b, c, m, n, k);
}
