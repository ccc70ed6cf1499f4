// Scales both terms by a factor given at run time and undoes it, in float32 or float64.
__global__ void add(const float* a, const float* b, float* c, int n, REAL scale, REAL inverse) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const REAL sum = DIVIDES ? a[i] / inverse + b[i] / inverse : a[i] * scale + b[i] * scale;
    c[i] = DIVIDES ? sum / scale : sum * inverse;
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    add<<<(n + 256 - 1) / 256, 256>>>(a, b, c, n, 2, 0.5);
}
