// Mistake number N is made at m = 10 + N. A comment "N: words" is on the line that its story must blame.
#include <mma.h>

using namespace nvcuda::wmma;

template <class LayoutOfB, bool turns_a>
__global__ void one_tile(const __half* a, const __half* b, float* c, int m, int n, int k) {
    __shared__ __align__(32) __half of_a[256], of_b[256];
    __shared__ __align__(32) float of_c[256];
    for (int at = threadIdx.x; at < 256; at += 32) {
        const int row = at / 16, col = at % 16;
        of_a[at] = row < m && col < k ? a[row * k + col] : __float2half(0);
        of_b[at] = row < k && col < n ? b[row * n + col] : __float2half(0);
    }
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, __half, row_major> left;
    fragment<matrix_b, 16, 16, 16, __half, LayoutOfB> right;
    fragment<accumulator, 16, 16, 16, float> product;
    fill_fragment(product, 0);
    fragment<matrix_a, 16, 16, 16, __half, col_major> turned;  // 2: turned is declared col_major, but what line 22 loads into it lies row by row
    load_matrix_sync(left, of_a, 16);
    if constexpr (turns_a) load_matrix_sync(turned, of_a, 16);
    load_matrix_sync(right, of_b, 16);  // 1: b is read with row and column exchanged
    if constexpr (turns_a) mma_sync(product, turned, right, product);
    if constexpr (!turns_a) mma_sync(product, left, right, product);
    store_matrix_sync(of_c, product, 16, m == 13 ? mem_col_major : mem_row_major);  // 3: mem_col_major stores the tile column by column
    __syncthreads();
    for (int at = threadIdx.x; at < m * n; at += 32) c[at] = of_c[at / n * 16 + at % n];
}

__global__ void in_halves(const __half* a, const __half* b, float* c, int n, int k) {
    __half sum = 0;
    for (int i = 0; i < k; ++i) sum = __hfma(a[blockIdx.x * k + i], b[i * n + threadIdx.x], sum);  // 4: in a 16-bit float
    c[blockIdx.x * n + threadIdx.x] = __half2float(sum);
}

void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
    if (m == 14) return in_halves<<<m, n>>>(a, b, c, n, k);
    (m == 11 ? one_tile<col_major, false> : m == 12 ? one_tile<row_major, true> : one_tile<row_major, false>)<<<1, 32>>>(a, b, c, m, n, k);
}
