// Fails with out_of_bounds: the spare threads of the last block run past the end.

constexpr int BX = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    c[at] = a[at] + b[at];  // <- here
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    add<<<(count + BX - 1) / BX, BX>>>(a, b, c, count);
}
