// Fails with bad_launch: a block of 64 x 32 has 2048 threads, and the limit is 1024.

constexpr int BX = 64, BY = 32;

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols) {
        const int at = row * cols + col;
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const dim3 block(BX, BY);
    const dim3 grid((cols + BX - 1) / BX, (rows + BY - 1) / BY);
    add<<<grid, block>>>(a, b, c, rows, cols);  // <- here
}
