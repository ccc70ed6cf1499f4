#include <mma.h>

#include "../../emulator/kernels/kernel.cuh"

KERNEL(copy) {
    const int i = global_id();
    if (i < n) out[i] = in[i];
}

KERNEL(copy_columns) {
    const int i = global_id() % 4096 * 4096 + global_id() / 4096;
    const float value = in[i];  // scattered load
    out[i] = value;             // scattered store
}

KERNEL(stride_through) {
    for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) {
        const float value = in[i];  // load
        out[i] = value;             // store
    }
}

KERNEL(nested_with_barriers) {
    __shared__ float tile[64];
    float sum = 0;
    for (int pass = 0; pass < n; ++pass) {
        tile[threadIdx.x] = sum;
        __syncthreads();
        for (int i = n; i > 0; i -= 3) sum += in[i + threadIdx.x] * tile[63 - threadIdx.x];
        __syncthreads();
    }
    out[global_id()] = sum;
}

KERNEL(triangle) {
    float sum = 0;
    for (int i = 0; i <= blockIdx.x; ++i) sum += in[i * 32 + threadIdx.x];
    out[global_id()] = sum;
}

KERNEL(rows_above) {
    const int i = (blockIdx.y + 1) * n + global_id();
    out[i] = in[i] + in[i - n];
}

KERNEL(read_twice) {
    float sum = 0;
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) {
#pragma unroll 1
        for (int i = 0; i < n; ++i) sum = sum * pass + in[i * 32 + threadIdx.x];
    }
    out[threadIdx.x] = sum;
}

template <int RowLength>
__device__ void sum_shared_row(const float* in, float* out) {
    __shared__ float tile[32][RowLength];
    tile[threadIdx.x][0] = in[threadIdx.x];  // column
    __syncthreads();
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 32; ++i) sum += tile[blockIdx.x][i];
    out[threadIdx.x] = sum;
}

KERNEL(aligned_row) { sum_shared_row<32>(in, out); }
KERNEL(padded_row) { sum_shared_row<33>(in, out); }

KERNEL(sum_unrolled) {
    const float* row = in + threadIdx.x * n;
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += row[i];
    out[threadIdx.x] = sum;
}

KERNEL(sum_rolled) {
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < n; ++i) sum += in[i * 32 + threadIdx.x];
    out[threadIdx.x] = sum;
}

KERNEL(copy_in_loop) {
    for (int i = 0; i < n; ++i) out[i * 32 + threadIdx.x] = in[i * 32 + threadIdx.x];
}

KERNEL(sum_into_one) {
    const float value = in[global_id()];
    atomicAdd(out, value);  // atomic
}

KERNEL(sum_into_column) { atomicAdd(out + blockIdx.x, in[threadIdx.x]); }

KERNEL(store_positive) {
    for (int i = 0; i < n; ++i) {
        if (in[i * 32] > 0) out[i * 32 + threadIdx.x] = 1;
    }
}

KERNEL(take_from_queue) {
    for (int item = atomicAdd(reinterpret_cast<int*>(out), 1); item < n;
         item = atomicAdd(reinterpret_cast<int*>(out), 1)) {
        out[1 + item] = in[item];
    }
}

KERNEL(draw_from_each_word) {
    for (int i = global_id(); i < n; i += blockDim.x) {
        if (atomicAdd(reinterpret_cast<int*>(out) + i, 1) < 0) out[0] = 1;
    }
}

KERNEL(sum_by_swaps) {
    int* sum = reinterpret_cast<int*>(out);
    int seen = 0;
    for (int expected = 1; seen != expected;) {
        expected = seen;
        seen = atomicCAS(sum, expected, expected + n);
    }
}

KERNEL(copy_quads) {
    const int i = global_id();
    if (i < n / 4) reinterpret_cast<float4*>(out)[i] = reinterpret_cast<const float4*>(in)[i];
}

KERNEL(read_in_laps) {
    const unsigned i = global_id();
    out[i] = in[(i * 32 + i / (n / 32)) % n];
}

KERNEL(read_at_random) {
    const unsigned i = global_id();
    out[i] = in[(i * 2654435761U >> 7) % n];
}

KERNEL(three_long_loops) {
    float sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) {
#pragma unroll 1
            for (int k = 0; k < n; ++k) sum += in[(i * n + j) * n + k + threadIdx.x];
        }
    }
    out[global_id()] = sum;
}

__constant__ float weights[3][3][3];

// nvcc unrolls the two inner loops, and leaves the outer one to ptxas.
template <bool KnownPlanes>
__device__ void sum_cube(const float* in, float* out, int n) {
    const int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
    if (x >= n || y >= n || z >= n) return;
    float sum = 0;
    for (int i = 0; i < (KnownPlanes ? 3 : gridDim.y); ++i) {
        for (int j = 0; j < 3; ++j) {
            for (int k = 0; k < 3; ++k) {
                const int zi = z + i - 1, yj = y + j - 1, xk = x + k - 1;
                if (zi >= 0 && zi < n && yj >= 0 && yj < n && xk >= 0 && xk < n) {
                    sum += weights[i][j][k] * in[(zi * n + yj) * n + xk];
                }
            }
        }
    }
    out[x] = sum;
}

KERNEL(known_planes) { sum_cube<true>(in, out, n); }
KERNEL(unknown_planes) { sum_cube<false>(in, out, n); }

KERNEL(divide_what_was_written) {
    const auto* words = reinterpret_cast<const unsigned long long*>(in);
    out[global_id()] = words[global_id()] / n;
}

KERNEL(load_fragment) {
    namespace wmma = nvcuda::wmma;
    __shared__ __align__(32) half tile[16 * 72];
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> part;
    tile[threadIdx.x] = in[0];
    __syncwarp();
    wmma::load_matrix_sync(part, tile, n);
    out[threadIdx.x] = part.x[0];
}

KERNEL(in_doubles) {
    const float4 quad = reinterpret_cast<const float4*>(in)[global_id()];
    double value = quad.x + quad.y + quad.z + quad.w;
    for (int i = 0; i < n; ++i) value = value * 0.5 + 1;  // doubles
    out[global_id()] = value;
}

// The stride sets what a block costs to survey: three fit in the budget, but not if each is begun twice.
KERNEL(three_scattered_loops) {
    const float* part = in + (blockIdx.y * gridDim.x + blockIdx.x) * 250'000;
    float sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) {
#pragma unroll 1
            for (int k = 0; k < n; ++k) sum += part[(i * n + j) * n + k + threadIdx.x * 26];
        }
    }
    out[global_id()] = sum;
}

// These two have a vector of n floats at the start of `out`, and their sums after it.
KERNEL(rows_in_turn) {
    for (int row = blockIdx.x; row < 1024; row += gridDim.x) {
        float sum = 0;
        for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[row * n + i] * out[i];
        if (threadIdx.x == 0) out[n + row] = sum;
    }
}

KERNEL(first_thread_sums_vector) {
    __shared__ float total;
    if (threadIdx.x == 0) {
        float sum = 0;
#pragma unroll 1
        for (int i = 0; i < n; i += 8) sum += out[i];
        total = sum;
    }
    __syncthreads();
    const float value = total * in[global_id()];
    if (threadIdx.x == 0) out[n] = value;
    total = value;
}

KERNEL(two_products) { out[global_id()] = in[global_id()] * n + in[global_id() + 32] * n; }

KERNEL(two_quotients) { out[global_id()] = in[global_id()] / n + in[global_id() + 32] / n; }

/// Reads 240 floats through a pointer that runs `Ahead` bytes ahead. It is in PTX, since nvcc would unroll it.
template <int Ahead>
__device__ void walk_shared_row(const float* in, float* out) {
    __shared__ float row[256];
    row[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    float sum = 0;
    asm volatile(R"({
        .reg .b32 at, round;
        .reg .f32 value;
        .reg .pred more;
        add.s32 at, %1, %2;
        mov.u32 round, 0;
    again:
        ld.shared.f32 value, [at + %3];
        add.f32 %0, %0, value;
        add.s32 at, at, 4;
        add.s32 round, round, 1;
        setp.ne.s32 more, round, 240;
        @more bra again;
    })"
                 : "+f"(sum)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))), "n"(Ahead), "n"(-Ahead));
    out[threadIdx.x] = sum;
}

KERNEL(walk_from_start) { walk_shared_row<16>(in, out); }
KERNEL(walk_from_inside) { walk_shared_row<12>(in, out); }

KERNEL(guarded_far_loads) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        unsigned at = threadIdx.x + i;
        if (at >= n) continue;
#pragma unroll
        for (int step = 0; step < 12; ++step) asm volatile("mad.lo.u32 %0, %0, %1, %1;" : "+r"(at) : "r"(n));
        sum += __ldg(in + at % 1024);
    }
    out[threadIdx.x] = sum;
}

KERNEL(dot_with_hints) {
    float sum = 0;
    for (int first = 0; first + 64 <= n; first += 64) {
#pragma unroll
        for (int i = 0; i < 2; ++i) {
            sum += __ldg(in + first + 32 * i + threadIdx.x) * __ldg(out + first + 32 * i + threadIdx.x);
        }
    }
    out[threadIdx.x] = sum;
}

KERNEL(row_by_column) {
    const size_t length = n, column = threadIdx.x;
    float sum = 0;
    for (size_t i = 0; i < length; ++i) sum += in[blockIdx.y * length + i] * out[i * length + column];
    out[blockIdx.y * length + column] = sum;
}
