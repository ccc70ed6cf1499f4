// Each warp takes one unbroken chunk of float4, and the first threads of the grid add the floats left over.
__global__ void add_chunks(const float* a, const float* b, float* c, int count) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const int quads = count / 4;
    const int begin = id / 32 * 32 * STEPS;
    const int end = min(begin + 32 * STEPS, quads);
    for (int i = begin + id % 32; i < end; i += 32) {
        const float4 p = __ldg(reinterpret_cast<const float4*>(a) + i);
        const float4 q = __ldg(reinterpret_cast<const float4*>(b) + i);
        reinterpret_cast<float4*>(c)[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
    }
    if (id < count % 4) c[4 * quads + id] = a[4 * quads + id] + b[4 * quads + id];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    const int per_block = WARPS * 32 * STEPS * 4;
    add_chunks<<<(count + per_block - 1) / per_block, WARPS * 32>>>(a, b, c, count);
}
