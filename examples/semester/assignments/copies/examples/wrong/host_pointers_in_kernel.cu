// Fails with host_pointer: the kernel is given the host's arrays.

constexpr int BLOCK = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) c[at] = a[at] + b[at];  // <- here
}

void solve(const float* a, const float* b, float* c, int n) { add<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(a, b, c, n); }
