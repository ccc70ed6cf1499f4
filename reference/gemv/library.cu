// The baseline for kgrade bench and kgrade sweep. cuBLAS is column-major, so it sees the transpose of a.
#include <cublas_v2.h>

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) cublasCreate(&handle);
    const float one = 1, zero = 0;
    cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, a, cols, x, 1, &zero, y, 1);
}
