// Each thread takes a run of neighbouring elements, so a warp's accesses are strided.
__global__ void add(const float* a, const float* b, float* c, int n) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    for (int i = first; i < first + RUN && i < n; ++i) c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    const int threads = (n + RUN - 1) / RUN;
    add<<<(threads + 256 - 1) / 256, 256>>>(a, b, c, n);
}
