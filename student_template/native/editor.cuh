// For clangd alone: what nvcc declares by itself. Clang's own CUDA headers work only with a toolkit older than Clang,
// so this stands in for them. No build reads it.
#pragma once

#pragma clang system_header

// The C++ library's functions then count as callable from kernels.
#pragma clang force_cuda_host_device begin
#include <math.h>

#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#pragma clang force_cuda_host_device end

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#else
#warning "The CUDA toolkit's headers were not found. Run: meson setup build"
#endif

#undef __forceinline__
#undef __launch_bounds__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__

extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                           cudaStream_t stream = nullptr);

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr int warpSize = 32;

#pragma clang force_cuda_host_device begin
cudaError_t cudaThreadSynchronize();

#define __syncthreads() kgrade_barrier()
void kgrade_barrier();
int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int);
void __syncwarp(unsigned mask = ~0U), __threadfence(), __threadfence_block();

unsigned __activemask(), __ballot_sync(unsigned mask, int predicate);
int __all_sync(unsigned mask, int predicate), __any_sync(unsigned mask, int predicate);
// clang-format off
template <class T> T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize);
template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize);
template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize);
template <class T> T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = warpSize);

template <class T, class U> T atomicAdd(T* address, U value);
template <class T, class U> T atomicSub(T* address, U value);
template <class T, class U> T atomicMin(T* address, U value);
template <class T, class U> T atomicMax(T* address, U value);
template <class T, class U> T atomicAnd(T* address, U value);
template <class T, class U> T atomicOr(T* address, U value);
template <class T, class U> T atomicXor(T* address, U value);
template <class T, class U> T atomicInc(T* address, U limit);
template <class T, class U> T atomicDec(T* address, U limit);
template <class T, class U> T atomicExch(T* address, U value);
template <class T, class U, class V> T atomicCAS(T* address, U compare, V value);

template <class T> T __ldg(const T* address);
template <class T> T __ldcs(const T* address);
template <class T> T __ldcg(const T* address);
template <class T> void __stcs(T* address, T value);
template <class T> void __stcg(T* address, T value);

template <class T, class U> auto min(T left, U right) -> decltype(left + right);
template <class T, class U> auto max(T left, U right) -> decltype(left + right);
// clang-format on

float rsqrtf(float), __saturatef(float), __fdividef(float, float), __fmaf_rn(float, float, float);
float __fadd_rn(float, float), __fmul_rn(float, float), __int_as_float(int), __uint_as_float(unsigned);
int __float_as_int(float), __popc(unsigned), __ffs(int), __clz(int);
unsigned __float_as_uint(float), __brev(unsigned);
size_t __cvta_generic_to_shared(const void*);
int __popcll(unsigned long long), __ffsll(long long), __clzll(long long);

#if __has_include(<cuda_fp16.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

// clang-format off
template <class T> T __hfma(T a, T b, T c);
template <class T> T __hfma2(T a, T b, T c);
template <class T> unsigned __match_any_sync(unsigned mask, T value);
template <class T> T __reduce_add_sync(unsigned mask, T value);

// <mma.h> declares nothing unless nvcc reads it.
namespace nvcuda::wmma {
struct row_major; struct col_major; struct matrix_a; struct matrix_b; struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment { static constexpr int num_elements = 8; T x[num_elements]; };
template <class Fragment, class T> void fill_fragment(Fragment& fragment, T value);
template <class Fragment, class T>
void load_matrix_sync(Fragment& fragment, const T* from, unsigned stride, layout_t layout = {});
template <class Fragment, class T> void store_matrix_sync(T* to, const Fragment& fragment, unsigned stride, layout_t layout);
template <class D, class A, class B, class C> void mma_sync(D& d, const A& a, const B& b, const C& c, bool saturate = false);
}  // namespace nvcuda::wmma
// clang-format on
#pragma clang force_cuda_host_device end
