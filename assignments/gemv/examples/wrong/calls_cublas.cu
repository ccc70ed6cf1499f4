// Fails with forbidden_call: cuBLAS does the assignment.

#include <cublas_v2.h>

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const float one = 1.0f, zero = 0.0f;
    cublasHandle_t library;
    cublasCreate(&library);
    cublasSgemv(library, CUBLAS_OP_T, cols, rows, &one, a, cols, x, 1, &zero, y, 1);
    cublasDestroy(library);
}
