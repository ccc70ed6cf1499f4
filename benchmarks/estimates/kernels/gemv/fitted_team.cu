// The host picks a block size by the row's length. A block takes several rows at once, as float4 where it can.
template <int team>
__global__ void gemv(const float* __restrict__ a, const float* __restrict__ x, float* __restrict__ y, int rows,
                     int cols) {
    __shared__ float by_warp[ROWS][team / 32];
    const int top = blockIdx.x * ROWS;
    float sums[ROWS] = {};
    if (cols % 4 == 0) {
        for (int col = 4 * threadIdx.x; col < cols; col += 4 * team) {
            const float4 q = *reinterpret_cast<const float4*>(x + col);
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const float4 p = *reinterpret_cast<const float4*>(a + min(top + r, rows - 1) * cols + col);
                sums[r] += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
            }
        }
    } else {
        for (int col = threadIdx.x; col < cols; col += team) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) sums[r] += a[min(top + r, rows - 1) * cols + col] * x[col];
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        for (int offset = 16; offset > 0; offset /= 2) sums[r] += __shfl_down_sync(0xffffffff, sums[r], offset);
        if (threadIdx.x % 32 == 0) by_warp[r][threadIdx.x / 32] = sums[r];
    }
    __syncthreads();
    if (threadIdx.x < ROWS && top + threadIdx.x < rows) {
        float total = 0.0f;
        for (int warp = 0; warp < team / 32; ++warp) total += by_warp[threadIdx.x][warp];
        y[top + threadIdx.x] = total;
    }
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const int blocks = (rows + ROWS - 1) / ROWS;
    if (cols <= 2048) {
        gemv<SHORT_TEAM><<<blocks, SHORT_TEAM>>>(a, x, y, rows, cols);
    } else {
        gemv<LONG_TEAM><<<blocks, LONG_TEAM>>>(a, x, y, rows, cols);
    }
}
