// Four elements per thread, moved as one float4: four times the bytes are in flight for the same number of threads.

#ifndef BX
#define BX 256
#endif

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (at + 4 <= count) {
        const float4 u = *reinterpret_cast<const float4*>(a + at);
        const float4 v = *reinterpret_cast<const float4*>(b + at);
        *reinterpret_cast<float4*>(c + at) = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    } else {
        for (int i = at; i < count; ++i) c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    const int threads = (count + 3) / 4;
    add<<<(threads + BX - 1) / BX, BX>>>(a, b, c, count);
}
