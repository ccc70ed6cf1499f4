// Fails with race: a level of the tree reads sums that the level before has not yet written.

constexpr int BX = 256;
static_assert((BX & (BX - 1)) == 0, "the tree halves the block at every level");

__global__ void gemv(const float* a, const float* x, float* y, int cols) {
    __shared__ float partial[BX];
    const int t = threadIdx.x;
    const int row = blockIdx.x;

    float sum = 0.0f;
    for (int col = t; col < cols; col += BX) {
        sum += a[row * cols + col] * x[col];
    }
    partial[t] = sum;
    __syncthreads();
    for (int half = BX / 2; half > 0; half /= 2) {
        if (t < half) partial[t] += partial[t + half];  // <- here
    }
    if (t == 0) y[row] = partial[0];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) { gemv<<<rows, BX>>>(a, x, y, cols); }
