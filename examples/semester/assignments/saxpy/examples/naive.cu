// One thread for each element.

constexpr int BLOCK = 256;

__global__ void saxpy(float alpha, const float* x, float* y, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) y[at] = alpha * x[at] + y[at];
}

void solve(float alpha, const float* x, float* y, int n) {
    if (n == 0) return;
    saxpy<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(alpha, x, y, n);
}
