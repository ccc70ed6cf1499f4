// Fails with precision: the sum is rounded to half precision.

#include <cuda_fp16.h>

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] = __half2float(__float2half(a[at] + b[at]));
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
