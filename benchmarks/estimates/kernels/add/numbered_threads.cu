// A square grid of blocks of any shape, in which a thread's element is its number in the whole launch.
#include <cmath>

__device__ size_t thread_number() {
    const size_t block = blockIdx.x + static_cast<size_t>(blockIdx.y) * gridDim.x;
    const unsigned within = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    return block * (blockDim.x * blockDim.y * blockDim.z) + within;
}

__global__ void add(const float* a, const float* b, float* c, size_t count) {
    const size_t at = thread_number();
    if (at < count) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const size_t count = static_cast<size_t>(rows) * cols;
    const double blocks = std::ceil(static_cast<double>(count) / (BX * BY * BZ));
    const unsigned side = static_cast<unsigned>(std::ceil(std::sqrt(blocks)));
    add<<<dim3(side, side), dim3(BX, BY, BZ)>>>(a, b, c, count);
}
