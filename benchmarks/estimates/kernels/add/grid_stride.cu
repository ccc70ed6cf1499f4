// A fixed grid strides over the array.
__global__ void add(const float* a, const float* b, float* c, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<BLOCKS, BLOCK>>>(a, b, c, rows * cols);
}
