// A block sums one piece of one row by a tree, and a second launch adds each row's pieces.
__global__ void sum_pieces(const float* a, const float* x, float* partial, int cols) {
    extern __shared__ float terms[];
    const int t = threadIdx.x, row = blockIdx.x;
    float sum = 0.0f;
    for (int i = 0; i < PER; ++i) {
        const int col = (blockIdx.y * PER + i) * blockDim.x + t;
        if (col < cols) sum += a[row * cols + col] * x[col];
    }
    terms[t] = sum;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (t < half) terms[t] += terms[t + half];
        __syncthreads();
    }
    if (t == 0) partial[row * gridDim.y + blockIdx.y] = terms[0];
}

__global__ void sum_rows(const float* partial, float* y, int rows, int pieces) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int i = 0; i < pieces; ++i) sum += partial[row * pieces + i];
    y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const int pieces = (cols + THREADS * PER - 1) / (THREADS * PER);
    float* partial = nullptr;
    cudaMalloc(&partial, sizeof(float) * rows * pieces);
    sum_pieces<<<dim3(rows, pieces), THREADS, THREADS * sizeof(float)>>>(a, x, partial, cols);
    sum_rows<<<(rows + 255) / 256, 256>>>(partial, y, rows, pieces);
    cudaFree(partial);
}
