// Fails with uninitialized: += assumes that c starts at zero.

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] += a[at] + b[at];  // <- here
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
