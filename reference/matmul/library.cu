// The baseline for kgrade bench and kgrade sweep. cuBLAS is column-major, so it is asked for c' = b' a'. A new
// handle has TF32 off.
#include <cublas_v2.h>

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) cublasCreate(&handle);
    const float one = 1, zero = 0;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
}
