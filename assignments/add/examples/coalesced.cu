// One thread per element on a 2-D grid, with x for the column: neighbouring threads touch neighbouring addresses.

#ifndef BX
#define BX 16
#endif
#ifndef BY
#define BY 16
#endif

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
    add<<<grid, block>>>(a, b, c, rows, cols);
}
