// A thread keeps SPAN sums of a column in an array. A loop bound known only at run time puts it in local memory.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * SPAN;
    if (col >= n) return;
    const int count = min(SPAN, m - top);
    float sums[SPAN];
    for (int r = 0; r < count; ++r) sums[r] = 0.0f;
    for (int i = 0; i < k; i += 4) {
        float v[4];
        for (int j = 0; j < 4; ++j) v[j] = i + j < k ? b[(i + j) * n + col] : 0.0f;
#pragma unroll 1
        for (int r = 0; r < count; ++r) {
            float sum = sums[r];
            for (int j = 0; j < 4; ++j)
                if (i + j < k) sum += a[(top + r) * k + i + j] * v[j];
            sums[r] = sum;
        }
    }
    for (int r = 0; r < count; ++r) c[(top + r) * n + col] = sums[r];
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n + THREADS - 1) / THREADS, (m + SPAN - 1) / SPAN), THREADS>>>(a, b, c, m, n, k);
}
