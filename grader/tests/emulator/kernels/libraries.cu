// Kernels built on the toolkit's headers: groups, asynchronous copies, barriers, narrow floats and tensor cores.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "kernel.cuh"

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

template <int Size>
__device__ void tile_sums(const float* in, float* out) {
    const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
    out[global_id()] = cg::reduce(tile, in[global_id()], cg::plus<float>());
}

KERNEL(tiles_of_8) { tile_sums<8>(in, out); }
KERNEL(tiles_of_64) { tile_sums<64>(in, out); }

KERNEL(coalesced_scan) {
    out[threadIdx.x] = 0;
    if (threadIdx.x % 3 == 0) out[threadIdx.x] = cg::inclusive_scan(cg::coalesced_threads(), in[threadIdx.x]);
}

KERNEL(group_copy) {
    __shared__ float staged[64];
    const auto block = cg::this_thread_block();
    cg::memcpy_async(block, staged, in, sizeof(float) * n);
    cg::wait(block);
    out[threadIdx.x] = staged[n - 1 - threadIdx.x];
}

// Each of these sums the input's rows of 64, reversed, into every row of the output.
__device__ void spread(float sum, float* out, int n) {
    for (int i = threadIdx.x; i < n; i += 64) out[i] = sum;
}

template <int Ahead, bool BarrierAfterWait>
__device__ void primitives(const float* in, float* out, int n) {
    __shared__ float stages[2][64];
    float sum = 0;
    for (int step = -1; step < n / 64; ++step) {
        const int next = step + 1;
        if (next < n / 64)
            __pipeline_memcpy_async(&stages[next % 2][threadIdx.x], &in[next * 64 + threadIdx.x], 4);  // copy
        __pipeline_commit();
        if (step < 0) continue;
        __pipeline_wait_prior(Ahead);
        if (BarrierAfterWait) __syncthreads();
        sum += stages[step % 2][63 - threadIdx.x];  // use
        __syncthreads();
    }
    spread(sum, out, n);
}

KERNEL(pipeline_primitives) { primitives<1, true>(in, out, n); }
KERNEL(waits_too_little) { primitives<2, true>(in, out, n); }
KERNEL(waits_without_barrier) { primitives<1, false>(in, out, n); }

KERNEL(block_pipeline) {
    __shared__ float stages[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    float sum = 0;
    for (int step = 0, fetched = 0; step < n / 64; ++step) {
        for (; fetched < n / 64 && fetched < step + 2; ++fetched) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], in + fetched * 64, sizeof stages[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum += stages[step % 2][63 - threadIdx.x];
        pipeline.consumer_release();
    }
    spread(sum, out, n);
}

template <bool WaitsForReaders>
__device__ void with_barrier(const float* in, float* out, int n) {
    __shared__ float staged[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    float sum = 0;
    for (int step = 0; step < n / 64; ++step) {
        cuda::memcpy_async(&staged[threadIdx.x], &in[step * 64 + threadIdx.x], sizeof(float), barrier);  // refill
        barrier.arrive_and_wait();
        sum += staged[63 - threadIdx.x];  // read
        if (WaitsForReaders) barrier.arrive_and_wait();
    }
    spread(sum, out, n);
}

KERNEL(barrier_object) { with_barrier<true>(in, out, n); }
KERNEL(barrier_object_once) { with_barrier<false>(in, out, n); }

__device__ int ready;

KERNEL(release_and_acquire) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(ready);
    if (blockIdx.x == 1) {
        out[1] = in[1];
        flag.store(1, cuda::memory_order_release);
    } else {
        flag.wait(0, cuda::memory_order_acquire);
        out[0] = out[1];
    }
}

KERNEL(narrow_floats) {
    const float x = in[threadIdx.x];
    const __half2 pair = __hfma2(__floats2half2_rn(x, 1), __float2half2_rn(2), __float2half2_rn(0.5f));
    const __nv_bfloat16 product = __float2bfloat16(x) * __float2bfloat16(3) + __float2bfloat16(1);
    out[threadIdx.x] =
        __low2float(pair) + __high2float(pair) + __bfloat162float(product) + __half2float(hexp(__half(0)));
}

// The 16 x 16 input times its own transpose.
template <class Stored, class Operand, int Depth>
__device__ void gram_matrix(const float* in, float* out) {
    __shared__ __align__(32) Stored staged[256];
    for (int i = threadIdx.x; i < 256; i += 32) staged[i] = Stored(in[i]);
    __syncwarp();
    wmma::fragment<wmma::matrix_a, 16, 16, Depth, Operand, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, Depth, Operand, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, Depth, float> c;
    wmma::fill_fragment(c, 0);
    for (int k = 0; k < 16; k += Depth) {
        wmma::load_matrix_sync(a, staged + k, 16);
        wmma::load_matrix_sync(b, staged + k, 16);
        wmma::mma_sync(c, a, b, c);
    }
    wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

KERNEL(wmma_half) { gram_matrix<__half, __half, 16>(in, out); }
KERNEL(wmma_bfloat) { gram_matrix<__nv_bfloat16, __nv_bfloat16, 16>(in, out); }
KERNEL(wmma_tf32) { gram_matrix<float, wmma::precision::tf32, 8>(in, out); }
