// The blocks of a fixed grid draw chunks of the array from an atomic counter.
__global__ void add(const float* a, const float* b, float* c, int count, int* next) {
    __shared__ int drawn;
    while (true) {
        if (threadIdx.x == 0) drawn = atomicAdd(next, CHUNK);
        __syncthreads();
        const int first = drawn;
        if (first >= count) return;
        const int end = min(first + CHUNK, count);
        for (int at = first + threadIdx.x; at < end; at += THREADS) c[at] = a[at] + b[at];
        __syncthreads();
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols, chunks = (count + CHUNK - 1) / CHUNK;
    int* next = nullptr;
    cudaMalloc(&next, sizeof(int));
    cudaMemset(next, 0, sizeof(int));
    const int blocks = chunks < BLOCKS ? chunks : BLOCKS;
    add<<<blocks, THREADS>>>(a, b, c, count, next);
    cudaFree(next);
}
