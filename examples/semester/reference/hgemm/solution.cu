// A block computes 128 x 128 outputs, and each of its eight warps 4 x 2 fragments of them. The next tiles are read
// into registers while the tensor cores work on those in shared memory.

#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int SIDE = 16;  // Of a fragment.
constexpr int TILE = 128;
constexpr int DEPTH = 32;
constexpr int WARP = 32;
constexpr int BLOCK = 256;
constexpr int DOWN = 4;
constexpr int ACROSS = 2;
constexpr int WARPS_ACROSS = TILE / (ACROSS * SIDE);
constexpr int CHUNK = sizeof(uint4) / sizeof(__half);
constexpr int CHUNKS_PER_THREAD = TILE * DEPTH / (CHUNK * BLOCK);

using Sums = wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float>;

// Eight neighbours in a row, with zeros for what lies outside the matrix.
__device__ uint4 load_chunk(const __half* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) return {};
    if (cols % CHUNK == 0) return *reinterpret_cast<const uint4*>(matrix + row * cols + col);
    unsigned int words[CHUNK / 2] = {};
#pragma unroll
    for (int at = 0; at < CHUNK; ++at) {
        if (col + at >= cols) break;
        const unsigned int bits = __half_as_ushort(matrix[row * cols + col + at]);
        words[at / 2] |= bits << (16 * (at % 2));
    }
    return {words[0], words[1], words[2], words[3]};
}

// One thread's share of a tile that is COLS wide, on its way to shared memory.
template <int COLS>
struct Share {
    uint4 chunks[CHUNKS_PER_THREAD];

    __device__ static int row_of(int chunk) { return (chunk * BLOCK + threadIdx.x) * CHUNK / COLS; }
    __device__ static int col_of(int chunk) { return (chunk * BLOCK + threadIdx.x) * CHUNK % COLS; }

    __device__ void load(const __half* matrix, int rows, int cols, int top, int left) {
        for (int chunk = 0; chunk < CHUNKS_PER_THREAD; ++chunk) {
            chunks[chunk] = load_chunk(matrix, rows, cols, top + row_of(chunk), left + col_of(chunk));
        }
    }

    __device__ void store(__half (*tile)[COLS + CHUNK]) const {
        for (int chunk = 0; chunk < CHUNKS_PER_THREAD; ++chunk) {
            *reinterpret_cast<uint4*>(&tile[row_of(chunk)][col_of(chunk)]) = chunks[chunk];
        }
    }
};

// A fragment is stored whole, so it goes through shared memory to be cut at the matrix's edge.
__device__ void store_sums(const Sums& sums, float* c, int m, int n, int top, int left) {
    __shared__ __align__(32) float staged[BLOCK / WARP][SIDE * SIDE];
    if (top >= m || left >= n) return;
    float* mine = staged[threadIdx.x / WARP];
    wmma::store_matrix_sync(mine, sums, SIDE, wmma::mem_row_major);
    __syncwarp();
    for (int at = threadIdx.x % WARP; at < SIDE * SIDE; at += WARP) {
        const int row = top + at / SIDE;
        const int col = left + at % SIDE;
        if (row < m && col < n) c[row * n + col] = mine[at];
    }
    __syncwarp();
}

__global__ void __launch_bounds__(BLOCK, 2) hgemm(const __half* a, const __half* b, float* c, int m, int n, int k) {
    // A spare chunk in each row spreads the rows over the banks.
    __shared__ __align__(32) __half a_tile[TILE][DEPTH + CHUNK];
    __shared__ __align__(32) __half b_tile[DEPTH][TILE + CHUNK];
    const int top = blockIdx.y * TILE;
    const int left = blockIdx.x * TILE;
    const int warp_top = threadIdx.x / WARP / WARPS_ACROSS * DOWN * SIDE;
    const int warp_left = threadIdx.x / WARP % WARPS_ACROSS * ACROSS * SIDE;

    Sums sums[DOWN][ACROSS];
    for (auto& row : sums) {
        for (Sums& one : row) wmma::fill_fragment(one, 0.0f);
    }
    Share<DEPTH> a_share;
    Share<TILE> b_share;
    a_share.load(a, m, k, top, 0);
    b_share.load(b, k, n, 0, left);

    for (int done = 0; done < k; done += DEPTH) {
        a_share.store(a_tile);
        b_share.store(b_tile);
        __syncthreads();
        a_share.load(a, m, k, top, done + DEPTH);
        b_share.load(b, k, n, done + DEPTH, left);
        for (int depth = 0; depth < DEPTH; depth += SIDE) {
            wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, __half, wmma::row_major> b_parts[ACROSS];
            for (int j = 0; j < ACROSS; ++j) {
                wmma::load_matrix_sync(b_parts[j], &b_tile[depth][warp_left + j * SIDE], TILE + CHUNK);
            }
            for (int i = 0; i < DOWN; ++i) {
                wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, __half, wmma::row_major> a_part;
                wmma::load_matrix_sync(a_part, &a_tile[warp_top + i * SIDE][depth], DEPTH + CHUNK);
                for (int j = 0; j < ACROSS; ++j) wmma::mma_sync(sums[i][j], a_part, b_parts[j], sums[i][j]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < DOWN; ++i) {
#pragma unroll
        for (int j = 0; j < ACROSS; ++j) {
            store_sums(sums[i][j], c, m, n, top + warp_top + i * SIDE, left + warp_left + j * SIDE);
        }
    }
}

void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
    const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    hgemm<<<grid, BLOCK>>>(a, b, c, m, n, k);
}
