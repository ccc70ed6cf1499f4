// Generated from the assignment's spec.
#if CUDART_VERSION >= 13000
// Textbooks use this call, which CUDA 13 dropped. As a template it gives way to a student's own.
template <class = void>
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
#endif
using kgrade_solve_type = void(const float*, const float*, float, float*, int, int);
extern kgrade_solve_type* kgrade_solve;
extern "C" void kgrade_call(void* const* arguments) {
    kgrade_solve(*static_cast<const float**>(arguments[0]), *static_cast<const float**>(arguments[1]), *static_cast<float*>(arguments[2]), *static_cast<float**>(arguments[3]), *static_cast<int*>(arguments[4]), *static_cast<int*>(arguments[5]));
}
#include "../../assignments/scale/kernel.cu"
kgrade_solve_type* kgrade_solve = solve;
