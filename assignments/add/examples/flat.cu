// The matrices as flat arrays. Addition does not care where a row ends, so a block can take one unbroken run of memory.

#ifndef BX
#define BX 256
#endif

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
