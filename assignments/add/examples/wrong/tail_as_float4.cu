// Fails with out_of_bounds: the last float4 reaches past the end unless the count is a multiple of 4.

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (at < count) {
        const float4 u = *reinterpret_cast<const float4*>(a + at);  // <- here
        const float4 v = *reinterpret_cast<const float4*>(b + at);
        *reinterpret_cast<float4*>(c + at) = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    const int threads = (count + 3) / 4;
    add<<<(threads + BX - 1) / BX, BX>>>(a, b, c, count);
}
