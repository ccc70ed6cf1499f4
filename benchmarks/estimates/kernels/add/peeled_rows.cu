// PARTS blocks share a row. Its ends are peeled off, so that the rest moves as aligned float4 for any row length.
__global__ void add(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int rows,
                    int cols) {
    const int start = blockIdx.y * cols, t = blockIdx.x * THREADS + threadIdx.x;
    const int head = min(cols, -start & 3), quads = (cols - head) / 4, tail = head + 4 * quads;
    for (int q = t; q < quads; q += PARTS * THREADS) {
        const int at = start + head + 4 * q;
        const float4 u = *reinterpret_cast<const float4*>(a + at), v = *reinterpret_cast<const float4*>(b + at);
        *reinterpret_cast<float4*>(c + at) = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    }
    if (t < head) c[start + t] = a[start + t] + b[start + t];
    if (tail + t < cols) c[start + tail + t] = a[start + tail + t] + b[start + tail + t];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3(PARTS, rows), THREADS>>>(a, b, c, rows, cols);
}
