// Each thread moves one struct of several floats, whose alignment decides how wide its loads are.
struct alignas(ALIGNMENT) Pack {
    float value[FLOATS];
};

__global__ void add_packs(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int count) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    if ((id + 1) * FLOATS <= count) {
        Pack left = reinterpret_cast<const Pack*>(a)[id];
        const Pack right = reinterpret_cast<const Pack*>(b)[id];
#pragma unroll
        for (int i = 0; i < FLOATS; ++i) left.value[i] += right.value[i];
        reinterpret_cast<Pack*>(c)[id] = left;
    } else {
        for (int at = id * FLOATS; at < count; ++at) c[at] = a[at] + b[at];
    }
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols;
    const int packs = (count + FLOATS - 1) / FLOATS;
    add_packs<<<(packs + THREADS - 1) / THREADS, THREADS>>>(a, b, c, count);
}
