// A float4 per thread and step.
__global__ void add(const float* a, const float* b, float* c, int n) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = id; i < n / 4; i += gridDim.x * blockDim.x) {
        const float4 u = reinterpret_cast<const float4*>(a)[i];
        const float4 v = reinterpret_cast<const float4*>(b)[i];
        reinterpret_cast<float4*>(c)[i] = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    }
    const int last = n / 4 * 4 + id;
    if (last < n) c[last] = a[last] + b[last];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    add<<<min(n / 4 / BLOCK + 1, MOST_BLOCKS), BLOCK>>>(a, b, c, n);
}
