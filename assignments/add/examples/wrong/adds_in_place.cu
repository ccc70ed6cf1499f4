// Fails with input_modified: the sum is built in a, which belongs to the caller.

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        const_cast<float*>(a)[at] += b[at];  // <- here
        c[at] = a[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
