// Fails with bad_launch: with no elements, the grid has no blocks.

constexpr int BLOCK = 256;

__global__ void saxpy(float alpha, const float* x, float* y, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) y[at] = alpha * x[at] + y[at];
}

void solve(float alpha, const float* x, float* y, int n) {
    saxpy<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(alpha, x, y, n);  // <- here
}
