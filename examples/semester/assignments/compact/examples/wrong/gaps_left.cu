// Fails with unwritten_output: each element stays at its own index, so the kept ones do not lie together.

constexpr int BLOCK = 256;

__global__ void compact(const int* x, int* kept, int* count, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= n || x[at] <= 0) return;
    kept[at] = x[at];
    atomicAdd(count, 1);
}

void solve(const int* x, int* kept, int* count, int n) {
    cudaMemset(count, 0, sizeof(int));
    compact<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(x, kept, count, n);
}
