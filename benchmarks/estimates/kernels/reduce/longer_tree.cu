// The example tree.cu, with several elements for each thread.
constexpr int threads = 256;

__global__ void reduce(const float* x, float* sum, int n) {
    __shared__ float partial[threads];
    float own = 0.0f;
    for (int i = 0; i < EACH; ++i) {
        const int at = (blockIdx.x * EACH + i) * threads + threadIdx.x;
        if (at < n) own += x[at];
    }
    partial[threadIdx.x] = own;
    for (int stride = threads / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    if (threadIdx.x == 0) atomicAdd(sum, partial[0]);
}

void solve(const float* x, float* sum, int n) {
    cudaMemset(sum, 0, sizeof(float));
    reduce<<<(n + threads * EACH - 1) / (threads * EACH), threads>>>(x, sum, n);
}
