// The baseline for kgrade bench and kgrade sweep. cuBLAS is column-major, so it sees the transposes.
#include <cublas_v2.h>

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) cublasCreate(&handle);
    const float one = 1;
    cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, cols, rows, &one, a, cols, &one, b, cols, c, cols);
}
