// One thread per element, with x for the row. Neighbouring threads touch addresses a whole row apart, so each of a
// warp's loads is split into many memory transactions.

#ifndef BX
#define BX 32
#endif
#ifndef BY
#define BY 8
#endif

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        const int at = row * cols + col;
        c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const dim3 block(BX, BY);
    const dim3 grid((rows + BX - 1) / BX, (cols + BY - 1) / BY);
    add<<<grid, block>>>(a, b, c, rows, cols);
}
