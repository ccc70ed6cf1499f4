// The example coalesced.cu, with a float4 for each thread where the rows allow.
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (row >= rows || col >= cols) return;
    const int at = row * cols + col;
    if (cols % 4 == 0) {
        const float4 u = *reinterpret_cast<const float4*>(a + at), v = *reinterpret_cast<const float4*>(b + at);
        *reinterpret_cast<float4*>(c + at) = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
    } else {
        for (int i = at; i < at + min(4, cols - col); ++i) c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3((cols + 4 * BX - 1) / (4 * BX), (rows + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, rows, cols);
}
