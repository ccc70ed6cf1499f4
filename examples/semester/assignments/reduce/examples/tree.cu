// Each block adds its elements in a tree in shared memory, and then adds its sum to the result.

constexpr int BLOCK = 256;

__global__ void reduce(const float* x, float* sum, int n) {
    __shared__ float partial[BLOCK];
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    partial[threadIdx.x] = at < n ? x[at] : 0.0f;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    if (threadIdx.x == 0) atomicAdd(sum, partial[0]);
}

void solve(const float* x, float* sum, int n) {
    cudaMemset(sum, 0, sizeof(float));
    reduce<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(x, sum, n);
}
