// Guards the flat index, with the index written out at every use.
// Threads beyond the last column spill into the next row and store the value that belongs there: right, but wasteful.

#ifndef BX
#define BX 16
#endif
#ifndef BY
#define BY 16
#endif

__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    if ((blockIdx.y * blockDim.y + threadIdx.y) * cols + blockIdx.x * blockDim.x + threadIdx.x < rows * cols) {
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
