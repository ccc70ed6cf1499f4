// Fails with unwritten_output: the index ignores blockIdx, so every block does the work of the first.

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = threadIdx.x;
    if (at < count) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
