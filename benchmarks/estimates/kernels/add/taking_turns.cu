// The lanes of a warp diverge, and do their elements in turns.
__global__ void add(const float* a, const float* b, float* c, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int turn = 0; turn < TURNS; ++turn) {
        if (i < n && threadIdx.x % TURNS == turn) c[i] = a[i] + b[i];
        __syncwarp();
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    add<<<(n + 256 - 1) / 256, 256>>>(a, b, c, n);
}
