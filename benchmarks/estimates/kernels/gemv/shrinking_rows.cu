// Each launch adds neighbouring groups of terms into a narrower matrix, until one column is left.
template <bool first>
__global__ void shrink(const float* from, const float* x, float* to, int rows, int width, int narrower) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= rows * narrower) return;
    const int row = id / narrower;
    const int begin = id % narrower * FAN;
    float sum = 0.0f;
    for (int col = begin; col < begin + FAN && col < width; ++col) {
        sum += first ? from[row * width + col] * x[col] : from[row * width + col];
    }
    to[id] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    float* buffers[2];
    for (float*& buffer : buffers) cudaMalloc(&buffer, sizeof(float) * rows * ((cols + FAN - 1) / FAN));
    const float* from = a;
    int width = cols;
    for (int pass = 0; pass == 0 || width > 1; ++pass) {
        const int narrower = (width + FAN - 1) / FAN;
        const int blocks = (rows * narrower + THREADS - 1) / THREADS;
        float* to = narrower == 1 ? y : buffers[pass % 2];
        if (pass == 0) {
            shrink<true><<<blocks, THREADS>>>(from, x, to, rows, width, narrower);
        } else {
            shrink<false><<<blocks, THREADS>>>(from, x, to, rows, width, narrower);
        }
        from = to;
        width = narrower;
    }
    for (float* buffer : buffers) cudaFree(buffer);
}
