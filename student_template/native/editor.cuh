// For clangd alone: what nvcc declares by itself. Clang's own CUDA headers work only with a toolkit older than Clang,
// so this reads the toolkit's as nvcc would. No build reads it.
#pragma once

#pragma clang system_header

// To Clang, a function for the host and one for both sides are rivals. So what the C library's headers would bring in
// from C++ comes first, and stays the host's.
#include <bits/stl_algobase.h>

#include <limits>
#include <new>
#include <utility>

#pragma clang force_cuda_host_device begin
#include <malloc.h>
#include <math.h>

#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#if __has_include(<cuda_runtime.h>)
#include <cuda.h>

#define __CUDACC__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
// Clang has one of its own, for the device alone.
#define __syncthreads kgrade_barrier

// The toolkit declares the maths of `std` again, in a way that only nvcc takes.
namespace kgrade_redeclared {
using namespace std;
}
#define std kgrade_redeclared
#include <cuda_runtime.h>
#undef std
#include <device_launch_parameters.h>

// kgrade's runtime keeps this, which CUDA 13 dropped.
extern "C" cudaError_t cudaThreadSynchronize();
// Clang turns a launch into this where it does not know the toolkit's version.
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
#else
#warning "The CUDA toolkit's headers were not found. Run: meson setup build"
#endif
#pragma clang force_cuda_host_device end

// Words that not every Clang knows.
#undef __cluster_dims__
#undef __grid_constant__
#undef __managed__
#undef __maxnreg__
#undef __noinline__
#define __cluster_dims__(...)
#define __grid_constant__
#define __managed__ __attribute__((device))
#define __maxnreg__(...)
#define __noinline__
