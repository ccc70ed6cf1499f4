// A fixed grid walks backwards over float4s, and each thread loads its next pair before it stores the present sum.
__global__ void add(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int count) {
    const float4* a4 = reinterpret_cast<const float4*>(a);
    const float4* b4 = reinterpret_cast<const float4*>(b);
    const int t = blockIdx.x * THREADS + threadIdx.x, quads = count / 4, last = 4 * quads + t;
    if (last < count) c[last] = a[last] + b[last];
    int at = quads - 1 - t;
    if (at < 0) return;
    float4 u = a4[at], v = b4[at];
    while (at >= 0) {
        const float4 sum = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
        const int next = at - BLOCKS * THREADS;
        if (next >= 0) {
            u = a4[next];
            v = b4[next];
        }
        reinterpret_cast<float4*>(c)[at] = sum;
        at = next;
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<BLOCKS, THREADS>>>(a, b, c, rows * cols);
}
