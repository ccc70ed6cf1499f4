// Fails with race: the loop steps by a block and not by the grid, so blocks update the same elements.

constexpr int BLOCK = 256;

__global__ void saxpy(float alpha, const float* x, float* y, int n) {
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += blockDim.x) {
        y[at] = alpha * x[at] + y[at];  // <- here
    }
}

void solve(float alpha, const float* x, float* y, int n) {
    if (n == 0) return;
    saxpy<<<4, BLOCK>>>(alpha, x, y, n);
}
