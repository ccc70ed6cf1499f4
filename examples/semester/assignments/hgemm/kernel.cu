// Matrix product on tensor cores. README.md has the statement.
#include <cuda_fp16.h>
#include <mma.h>

// Write your kernels here.

// c[m][n] = a[m][k] b[k][n]. All three are row-major arrays in device memory.
void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
    // Launch your kernels.
}
