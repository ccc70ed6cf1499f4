// Each thread takes several float4 that lie side by side, and the last thread finishes one float at a time.
__global__ void add(const float* a, const float* b, float* c, int count) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 4 * QUADS;
    if (first + 4 * QUADS > count) {
        for (int at = first; at < count; ++at) c[at] = a[at] + b[at];
        return;
    }
    const float4* left = reinterpret_cast<const float4*>(a + first);
    const float4* right = reinterpret_cast<const float4*>(b + first);
    float4* sums = reinterpret_cast<float4*>(c + first);
    for (int i = 0; i < QUADS; ++i) {
        const float4 p = left[i], q = right[i];
        sums[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols, share = THREADS * 4 * QUADS;
    add<<<(count + share - 1) / share, THREADS>>>(a, b, c, count);
}
