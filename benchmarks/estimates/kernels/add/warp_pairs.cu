// A warp takes a row, as float2 where its length allows.
__global__ void add(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int rows,
                    int cols) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    a += row * cols, b += row * cols, c += row * cols;
    if (PAIRS && cols % 2 == 0) {
        for (int i = lane; i < cols / 2; i += 32) {
            const float2 u = reinterpret_cast<const float2*>(a)[i], v = reinterpret_cast<const float2*>(b)[i];
            reinterpret_cast<float2*>(c)[i] = make_float2(u.x + v.x, u.y + v.y);
        }
    } else {
        for (int i = lane; i < cols; i += 32) c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<(rows + WARPS - 1) / WARPS, 32 * WARPS>>>(a, b, c, rows, cols);
}
