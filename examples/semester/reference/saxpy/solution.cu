// Four elements to a thread, as one float4. The last few go one by one.

constexpr int BLOCK = 256;

__global__ void saxpy(float alpha, const float* x, float* y, int n) {
    const int first = 4 * (blockIdx.x * BLOCK + threadIdx.x);
    if (first + 4 <= n) {
        const float4 from = *reinterpret_cast<const float4*>(x + first);
        float4 to = *reinterpret_cast<float4*>(y + first);
        to.x += alpha * from.x;
        to.y += alpha * from.y;
        to.z += alpha * from.z;
        to.w += alpha * from.w;
        *reinterpret_cast<float4*>(y + first) = to;
    } else {
        for (int at = first; at < n; ++at) y[at] += alpha * x[at];
    }
}

void solve(float alpha, const float* x, float* y, int n) {
    if (n == 0) return;
    saxpy<<<(n + 4 * BLOCK - 1) / (4 * BLOCK), BLOCK>>>(alpha, x, y, n);
}
