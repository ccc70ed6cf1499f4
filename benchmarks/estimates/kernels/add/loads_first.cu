// Each thread loads several elements a block apart before it stores any.
__global__ void add(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
    const int first = blockIdx.x * BLOCK * EACH + threadIdx.x;
    float sums[EACH];
#pragma unroll
    for (int j = 0; j < EACH; ++j) {
        const int i = first + j * BLOCK;
        sums[j] = i < n ? a[i] + b[i] : 0.0f;
    }
#pragma unroll
    for (int j = 0; j < EACH; ++j) {
        if (first + j * BLOCK < n) c[first + j * BLOCK] = sums[j];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    const int span = BLOCK * EACH;
    add<<<(n + span - 1) / span, BLOCK>>>(a, b, c, n);
}
