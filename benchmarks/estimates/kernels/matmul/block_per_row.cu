// A block keeps one row of a in shared memory, and reads the whole of b.
__global__ void matmul(const float* a, const float* b, float* c, int n, int k) {
    extern __shared__ float line[];
    for (int i = threadIdx.x; i < k; i += BLOCK) line[i] = a[blockIdx.x * k + i];
    __syncthreads();
    for (int col = threadIdx.x; col < n; col += BLOCK) {
        float sum = 0.0f;
        for (int i = 0; i < k; ++i) sum += line[i] * b[i * n + col];
        c[blockIdx.x * n + col] = sum;
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<m, BLOCK, k * sizeof(float)>>>(a, b, c, n, k);
}
