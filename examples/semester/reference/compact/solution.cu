// Each block gathers its positive elements in shared memory, reserves their places with one atomic addition, and
// copies them out side by side.

constexpr int BLOCK = 256;
constexpr int PER_THREAD = 8;
constexpr int TILE = BLOCK * PER_THREAD;

__global__ void compact(const int* x, int* kept, int* count, int n) {
    __shared__ int gathered[TILE];
    __shared__ int gathered_count;
    __shared__ int start;
    if (threadIdx.x == 0) gathered_count = 0;

    int mine[PER_THREAD];
    for (int step = 0; step < PER_THREAD; ++step) {
        const int at = blockIdx.x * TILE + step * BLOCK + threadIdx.x;
        mine[step] = at < n ? x[at] : 0;
    }
    __syncthreads();

    for (const int value : mine) {
        if (value > 0) gathered[atomicAdd(&gathered_count, 1)] = value;
    }
    __syncthreads();

    if (threadIdx.x == 0) start = atomicAdd(count, gathered_count);
    __syncthreads();

    for (int at = threadIdx.x; at < gathered_count; at += BLOCK) kept[start + at] = gathered[at];
}

void solve(const int* x, int* kept, int* count, int n) {
    cudaMemsetAsync(count, 0, sizeof(int));
    compact<<<(n + TILE - 1) / TILE, BLOCK>>>(x, kept, count, n);
}
