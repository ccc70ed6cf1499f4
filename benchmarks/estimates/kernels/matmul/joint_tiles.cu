// One operand comes through registers and the other through shared memory. A thread has a column of c, or a row.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    constexpr int step = THREADS / OUTPUTS;
    __shared__ float tile[step][OUTPUTS];
    const int own = blockIdx.x * THREADS + threadIdx.x, first = blockIdx.y * OUTPUTS;
    const int owners = OWNS_ROW ? m : n, others = OWNS_ROW ? n : m;
    float sums[OUTPUTS] = {};
    for (int base = 0; base < k; base += step) {
        const int i = base + threadIdx.x / OUTPUTS, other = first + threadIdx.x % OUTPUTS;
        float staged = 0.0f;
        if (i < k && other < others) staged = OWNS_ROW ? b[i * n + other] : a[other * k + i];
        tile[threadIdx.x / OUTPUTS][threadIdx.x % OUTPUTS] = staged;
        __syncthreads();
        for (int s = 0; s < step; ++s) {
            float value = 0.0f;
            if (own < owners && base + s < k) value = OWNS_ROW ? a[own * k + base + s] : b[(base + s) * n + own];
            for (int o = 0; o < OUTPUTS; ++o) sums[o] += value * tile[s][o];
        }
        __syncthreads();
    }
    for (int o = 0; o < OUTPUTS; ++o) {
        if (own < owners && first + o < others) c[OWNS_ROW ? own * n + first + o : (first + o) * n + own] = sums[o];
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid(((OWNS_ROW ? m : n) + THREADS - 1) / THREADS, ((OWNS_ROW ? n : m) + OUTPUTS - 1) / OUTPUTS);
    matmul<<<grid, THREADS>>>(a, b, c, m, n, k);
}
