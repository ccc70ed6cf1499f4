// Every thread, or every warp, adds to the result atomically.
__global__ void reduce(const float* x, float* sum, int n) {
    float mine = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += x[i];
    if (SHUFFLES) {
        for (int step = 16; step > 0; step /= 2) mine += __shfl_down_sync(0xffffffff, mine, step);
    }
    if (!SHUFFLES || threadIdx.x % 32 == 0) atomicAdd(sum, mine);
}

void solve(const float* x, float* sum, int n) {
    cudaMemset(sum, 0, sizeof(float));
    reduce<<<n / (256 * EACH) + 1, 256>>>(x, sum, n);
}
