// Gathers a thread's elements in an array that is indexed at run time, and so lies in local memory.
__global__ void add(const float* a, const float* b, float* c, int n) {
    const int first = blockIdx.x * blockDim.x * EACH + threadIdx.x;
    float held[EACH];
    int count = 0;
#pragma unroll 1
    for (int i = first; i < n && count < EACH; i += blockDim.x) held[count++] = a[i];
#pragma unroll 1
    for (int j = 0; j < count; ++j) c[first + j * blockDim.x] = held[j] + b[first + j * blockDim.x];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int n = rows * cols;
    const int span = 256 * EACH;
    add<<<(n + span - 1) / span, 256>>>(a, b, c, n);
}
