// A block strides along one row.
__global__ void add(const float* a, const float* b, float* c, int cols) {
    const size_t start = static_cast<size_t>(blockIdx.x) * cols;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) c[start + col] = a[start + col] + b[start + col];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) { add<<<rows, BLOCK>>>(a, b, c, cols); }
