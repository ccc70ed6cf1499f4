// y = a x at the speed of memory. A team of threads shares each row: a warp for a short row and a whole block for a
// long one, so that every shape keeps enough loads in flight. Sums are added in a fixed order.

namespace {

constexpr int warp = 32;
constexpr int batch = 4;  // Loads that a thread issues before it waits for the first.

__device__ float dot(float u, float v) { return u * v; }
__device__ float dot(float4 u, float4 v) { return u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w; }

__device__ float warp_sum(float value) {
    for (int half = warp / 2; half > 0; half /= 2) value += __shfl_xor_sync(0xffffffff, value, half);
    return value;
}

// A row is `length` Packs long. A block is Team x Rows threads.
template <class Pack, int Team, int Rows>
__global__ void __launch_bounds__(Team* Rows)
    gemv(const Pack* __restrict__ a, const Pack* __restrict__ x, float* __restrict__ y, int rows, int length) {
    static_assert(Team == warp || Rows == 1, "a team of several warps needs the block's barrier to itself");
    const int t = threadIdx.x;
    const int row = blockIdx.x * Rows + threadIdx.y;
    if (row >= rows) return;
    a += static_cast<size_t>(row) * length;

    // Each element of a is read once, so its loads are marked as streaming, which leaves the caches to x.
    float sum = 0.0f;
    int at = t;
    for (; at + (batch - 1) * Team < length; at += batch * Team) {
        Pack loaded[batch];
        for (int i = 0; i < batch; ++i) loaded[i] = __ldcs(a + at + i * Team);
        for (int i = 0; i < batch; ++i) sum += dot(loaded[i], x[at + i * Team]);
    }
    for (; at < length; at += Team) sum += dot(__ldcs(a + at), x[at]);

    sum = warp_sum(sum);
    if constexpr (Team > warp) {
        __shared__ float partial[Team / warp];
        if (t % warp == 0) partial[t / warp] = sum;
        __syncthreads();
        if (t < warp) sum = warp_sum(t < Team / warp ? partial[t] : 0.0f);
    }
    if (t == 0) y[row] = sum;
}

template <class Pack>
void launch(const Pack* a, const Pack* x, float* y, int rows, int length) {
    constexpr int short_rows = 4, long_team = 512;
    if (length < batch * long_team) {
        gemv<Pack, warp, short_rows>
            <<<(rows + short_rows - 1) / short_rows, dim3(warp, short_rows)>>>(a, x, y, rows, length);
    } else {
        gemv<Pack, long_team, 1><<<rows, long_team>>>(a, x, y, rows, length);
    }
}

}  // namespace

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    // Only when cols is a multiple of 4 does every row start where a float4 may.
    if (cols % 4 == 0) {
        launch(reinterpret_cast<const float4*>(a), reinterpret_cast<const float4*>(x), y, rows, cols / 4);
    } else {
        launch(a, x, y, rows, cols);
    }
}
