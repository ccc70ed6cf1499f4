// A block visits a square of side 2^BITS along a Z-order curve, and takes the position apart bit by bit.
constexpr int side = 1 << BITS;

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    for (int step = threadIdx.x; step < side * side; step += blockDim.x) {
        int row = blockIdx.y * side, col = blockIdx.x * side;
        for (int bit = 0; bit < BITS; ++bit) {
            col += (step >> (2 * bit) & 1) << bit;
            row += (step >> (2 * bit + 1) & 1) << bit;
        }
        if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3((cols + side - 1) / side, (rows + side - 1) / side), THREADS>>>(a, b, c, rows, cols);
}
