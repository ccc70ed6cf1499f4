// Moves float2 with the hints for data that is used once. An odd last element gets a launch of its own.
__global__ void add_pairs(const float2* __restrict__ a, const float2* __restrict__ b, float2* __restrict__ c,
                          int pairs) {
    int at = blockIdx.x * THREADS * PAIRS + threadIdx.x;
#pragma unroll
    for (int step = 0; step < PAIRS; ++step, at += THREADS) {
        if (at >= pairs) return;
        const float2 left = __ldcs(a + at), right = __ldcs(b + at);
        __stcs(c + at, make_float2(left.x + right.x, left.y + right.y));
    }
}

__global__ void add_rest(const float* a, const float* b, float* c, int first, int count) {
    const int at = first + threadIdx.x;
    if (at < count) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols, pairs = count / 2;
    if (pairs > 0) {
        add_pairs<<<(pairs - 1) / (THREADS * PAIRS) + 1, THREADS>>>(reinterpret_cast<const float2*>(a),
                                                                    reinterpret_cast<const float2*>(b),
                                                                    reinterpret_cast<float2*>(c), pairs);
    }
    if (count % 2 != 0) add_rest<<<1, 32>>>(a, b, c, 2 * pairs, count);
}
