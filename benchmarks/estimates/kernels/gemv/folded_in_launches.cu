// Each launch makes the rows FOLD times shorter, until one column is left. A thread's terms are ADJACENT or far apart.
template <bool First, class From, class To>
__global__ void fold(const From* from, const float* x, To* to, int rows, int length, int shorter) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= rows * shorter) return;
    const int row = at / shorter, place = at % shorter;
    REAL sum = 0;
    for (int i = 0; i < FOLD; ++i) {
        const int col = ADJACENT ? place * FOLD + i : i * shorter + place;
        if (col < length) sum += static_cast<REAL>(from[row * length + col]) * (First ? x[col] : 1.0f);
    }
    to[at] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    int length = (cols + FOLD - 1) / FOLD;
    REAL* buffers[2] = {};
    cudaMalloc(&buffers[0], sizeof(REAL) * rows * length);
    cudaMalloc(&buffers[1], sizeof(REAL) * rows * ((length + FOLD - 1) / FOLD));
    fold<true><<<(rows * length + 255) / 256, 256>>>(a, x, buffers[0], rows, cols, length);
    int now = 0;
    for (; length > FOLD; now = 1 - now) {
        const int shorter = (length + FOLD - 1) / FOLD;
        fold<false><<<(rows * shorter + 255) / 256, 256>>>(buffers[now], x, buffers[1 - now], rows, length, shorter);
        length = shorter;
    }
    fold<false><<<(rows + 255) / 256, 256>>>(buffers[now], x, y, rows, length, 1);
    cudaFree(buffers[0]);
    cudaFree(buffers[1]);
}
