// Patches fed by float4 reads, from global memory and from tiles of which a's is transposed.
constexpr int side = TILE / EACH;

__device__ float4 quad_at(const float* matrix, int row, int col, int rows, int cols) {
    if (row >= rows) return make_float4(0, 0, 0, 0);
    const float* at = matrix + row * cols + col;
    if (cols % 4 == 0 && col < cols) return *reinterpret_cast<const float4*>(at);
    return make_float4(col < cols ? at[0] : 0, col + 1 < cols ? at[1] : 0, col + 2 < cols ? at[2] : 0,
                       col + 3 < cols ? at[3] : 0);
}

__global__ void __launch_bounds__(side* side) matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ __align__(16) float left[DEPTH][TILE + PAD];
    __shared__ __align__(16) float right[DEPTH][TILE];
    const int top = blockIdx.y * TILE, first = blockIdx.x * TILE;
    const int tx = threadIdx.x % side * 4, ty = threadIdx.x / side * 4;
    float sums[EACH][EACH] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int at = threadIdx.x * 4; at < TILE * DEPTH; at += side * side * 4) {
            const int r = at / DEPTH, i = at % DEPTH;
            const float4 u = quad_at(a, top + r, start + i, m, k);
            left[i][r] = u.x, left[i + 1][r] = u.y, left[i + 2][r] = u.z, left[i + 3][r] = u.w;
            *reinterpret_cast<float4*>(&right[at / TILE][at % TILE]) =
                quad_at(b, start + at / TILE, first + at % TILE, k, n);
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            __align__(16) float u[EACH], v[EACH];
            for (int j = 0; j < EACH; j += 4) {
                *reinterpret_cast<float4*>(u + j) = *reinterpret_cast<float4*>(&left[i][ty + j * side]);
                *reinterpret_cast<float4*>(v + j) = *reinterpret_cast<float4*>(&right[i][tx + j * side]);
            }
            for (int r = 0; r < EACH; ++r) {
                for (int s = 0; s < EACH; ++s) sums[r][s] += u[r] * v[s];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < EACH; ++r) {
#pragma unroll
        for (int s = 0; s < EACH; ++s) {
            const int row = top + ty + r / 4 * 4 * side + r % 4, col = first + tx + s / 4 * 4 * side + s % 4;
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), side * side>>>(a, b, c, m, n, k);
}
