// A warp reads ROWS rows as float2 where it can. Lanes swap half their sums at each step, so one tree serves all rows.
__global__ void __launch_bounds__(32 * WARPS)
    gemv(const float* __restrict__ a, const float* __restrict__ x, float* __restrict__ y, int rows, int cols) {
    const int lane = threadIdx.x, top = (blockIdx.x * WARPS + threadIdx.y) * ROWS;
    if (top >= rows) return;
    float sums[ROWS] = {};
    if (cols % 2 == 0) {
#pragma unroll 2
        for (int col = 2 * lane; col < cols; col += 64) {
            const float2 v = *reinterpret_cast<const float2*>(x + col);
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const float2 u = *reinterpret_cast<const float2*>(a + min(top + r, rows - 1) * cols + col);
                sums[r] += u.x * v.x + u.y * v.y;
            }
        }
    } else {
        for (int col = lane; col < cols; col += 32) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) sums[r] += a[min(top + r, rows - 1) * cols + col] * x[col];
        }
    }
#pragma unroll
    for (int level = 4; level >= 0; --level) {
        const int gap = 1 << level;
        if (gap >= ROWS) continue;
#pragma unroll
        for (int r = 0; r < ROWS / 2; ++r) {
            if (r >= gap) continue;
            const float low = sums[r], high = sums[r + gap];
            sums[r] = (lane & gap ? high : low) + __shfl_xor_sync(0xffffffff, lane & gap ? low : high, gap);
        }
    }
    for (int gap = ROWS; gap < 32; gap *= 2) sums[0] += __shfl_xor_sync(0xffffffff, sums[0], gap);
    if (lane < ROWS && top + lane < rows) y[top + lane] = sums[0];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + WARPS * ROWS - 1) / (WARPS * ROWS), dim3(32, WARPS)>>>(a, x, y, rows, cols);
}
