// c = a + b over the flat arrays, a float4 per thread. Memory is the only limit, so there is nothing more to arrange.

namespace {

constexpr int threads = 1024;

__global__ void __launch_bounds__(threads)
    add(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int count) {
    const int quad = blockIdx.x * threads + threadIdx.x;
    if (quad < count / 4) {
        const float4 u = reinterpret_cast<const float4*>(a)[quad];
        const float4 v = reinterpret_cast<const float4*>(b)[quad];
        reinterpret_cast<float4*>(c)[quad] = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    } else if (quad == count / 4) {
#pragma unroll 1
        for (int at = 4 * quad; at < count; ++at) c[at] = a[at] + b[at];
    }
}

}  // namespace

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + 4 * threads - 1) / (4 * threads), threads>>>(a, b, c, count);
}
