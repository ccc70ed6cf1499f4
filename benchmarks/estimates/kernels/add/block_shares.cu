// Each block of a fixed grid takes one unbroken share of the array, wherever that happens to start.
__global__ void add(const float* a, const float* b, float* c, int count) {
    const int share = (count + gridDim.x - 1) / gridDim.x;
    const int end = min(count, static_cast<int>(blockIdx.x + 1) * share);
    for (int at = blockIdx.x * share + threadIdx.x; at < end; at += blockDim.x) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<BLOCKS, THREADS>>>(a, b, c, rows * cols);
}
