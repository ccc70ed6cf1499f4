// A block per row runs a whole tree for every chunk of columns, and its first thread keeps the running total.
__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float terms[THREADS];
    const int t = threadIdx.x;
    float total = 0.0f;
    for (int base = 0; base < cols; base += THREADS) {
        terms[t] = base + t < cols ? a[blockIdx.x * cols + base + t] * x[base + t] : 0.0f;
        for (int stride = blockDim.x / 2; stride >= 1; stride /= 2) {
            __syncthreads();
            if (t < stride) terms[t] += terms[t + stride];
        }
        if (t == 0) total += terms[0];
        __syncthreads();
    }
    if (t == 0) y[blockIdx.x] = total;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, THREADS>>>(a, x, y, cols); }
