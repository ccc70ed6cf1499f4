// Each thread with a positive element takes the next free place.

constexpr int BLOCK = 256;

__global__ void compact(const int* x, int* kept, int* count, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= n || x[at] <= 0) return;
    kept[atomicAdd(count, 1)] = x[at];
}

void solve(const int* x, int* kept, int* count, int n) {
    cudaMemset(count, 0, sizeof(int));
    compact<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(x, kept, count, n);
}
