// Guards the row and the column, with the index written out at every use.

#ifndef BX
#define BX 16
#endif
#ifndef BY
#define BY 16
#endif

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    if (blockIdx.y * blockDim.y + threadIdx.y < rows && blockIdx.x * blockDim.x + threadIdx.x < cols) {
        c[(blockIdx.y * blockDim.y + threadIdx.y) * cols + blockIdx.x * blockDim.x + threadIdx.x] =
            a[(blockIdx.y * blockDim.y + threadIdx.y) * cols + blockIdx.x * blockDim.x + threadIdx.x] +
            b[(blockIdx.y * blockDim.y + threadIdx.y) * cols + blockIdx.x * blockDim.x + threadIdx.x];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const dim3 block(BX, BY);
    const dim3 grid((cols + BX - 1) / BX, (rows + BY - 1) / BY);
    add<<<grid, block>>>(a, b, c, rows, cols);
}
