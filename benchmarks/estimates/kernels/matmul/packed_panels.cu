// Both operands are repacked in zero-filled panels, so that the main loop reads only float4s and has no guards.
// SHARED stages the panels in shared memory, and otherwise they come through the cache.
constexpr int tile_rows = 16 * TALL, tile_cols = 128;

template <int Wide>
__global__ void pack(const float* from, float* to, int lines, int k, int line_step, int k_step) {
    const int line = blockIdx.y * Wide + threadIdx.x;
    for (int i = blockIdx.x * DEPTH; i < (blockIdx.x + 1) * DEPTH; ++i)
        to[(blockIdx.y * gridDim.x * DEPTH + i) * Wide + threadIdx.x] =
            line < lines && i < k ? from[line * line_step + i * k_step] : 0.0f;
}

__global__ void __launch_bounds__(256, 2) multiply(const float4* __restrict__ a, const float4* __restrict__ b,
                                                   float* __restrict__ c, int m, int n, int steps) {
    constexpr int a_quads = DEPTH * tile_rows / 4, b_quads = DEPTH * tile_cols / 4;
    __shared__ float4 as[a_quads], bs[b_quads];
    const int t = threadIdx.x, tx = t % 16, ty = t / 16;
    a += blockIdx.y * steps * a_quads;
    b += blockIdx.x * steps * b_quads;
    float sums[TALL][8] = {};
    for (int step = 0; step < steps; ++step, a += a_quads, b += b_quads) {
        if (SHARED) {
#pragma unroll
            for (int i = 0; i < a_quads; i += 256) as[i + t] = a[i + t];
#pragma unroll
            for (int i = 0; i < b_quads; i += 256) bs[i + t] = b[i + t];
            __syncthreads();
        }
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            const float4 p = (SHARED ? bs : b)[i * 32 + tx], q = (SHARED ? bs : b)[i * 32 + 16 + tx];
            const float right[8] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w};
#pragma unroll
            for (int g = 0; g < TALL / 4; ++g) {
                const float4 u = (SHARED ? as : a)[i * (tile_rows / 4) + g * 16 + ty];
                const float left[4] = {u.x, u.y, u.z, u.w};
#pragma unroll
                for (int e = 0; e < 32; ++e) sums[g * 4 + e / 8][e % 8] += left[e / 8] * right[e % 8];
            }
        }
        if (SHARED) __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < TALL; ++r) {
#pragma unroll
        for (int s = 0; s < 8; ++s) {
            const int row = blockIdx.y * tile_rows + r / 4 * 64 + ty * 4 + r % 4;
            const int col = blockIdx.x * tile_cols + s / 4 * 64 + tx * 4 + s % 4;
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int down = (m + tile_rows - 1) / tile_rows, across = (n + tile_cols - 1) / tile_cols,
              steps = (k + DEPTH - 1) / DEPTH;
    float *pa = nullptr, *pb = nullptr;
    cudaMalloc(&pa, sizeof(float) * down * tile_rows * steps * DEPTH);
    cudaMalloc(&pb, sizeof(float) * across * tile_cols * steps * DEPTH);
    pack<tile_rows><<<dim3(steps, down), tile_rows>>>(a, pa, m, k, k, 1);
    pack<tile_cols><<<dim3(steps, across), tile_cols>>>(b, pb, n, k, 1, n);
    multiply<<<dim3(across, down), 256>>>(reinterpret_cast<float4*>(pa), reinterpret_cast<float4*>(pb), c, m, n, steps);
    cudaFree(pa);
    cudaFree(pb);
}
