// The simplest kernels that reach the card's limits. `kgrade bench` builds this for the card at hand.

constexpr int block = 256;

// Left alone in practice; it keeps the compiler from dropping the work.
__device__ float sink;
constexpr float never_reached = 1e30f;

__global__ void read_all(const float4* values, size_t count) {
    const size_t at = size_t{blockIdx.x} * block + threadIdx.x;
    if (at >= count / 2) return;
    const float4 u = values[at];
    const float4 v = values[at + count / 2];
    if (u.x + u.y + u.z + u.w + v.x + v.y + v.z + v.w > never_reached) sink = 1;
}

constexpr int chains = 16;
constexpr int steps = 4096;
constexpr int blocks_per_multiprocessor = 24;

// Independent chains hide the latency of each multiply-add.
__global__ void multiply_add(float factor, float term) {
    float values[chains];
    for (int i = 0; i < chains; ++i) values[i] = threadIdx.x + i;
#pragma unroll 32
    for (int step = 0; step < steps; ++step) {
        for (float& value : values) value = fmaf(value, factor, term);
    }
    float sum = 0;
    for (const float value : values) sum += value;
    if (sum > never_reached) sink = sum;
}

// Each queues its work on `bytes` of memory, and returns how many bytes it moves or operations it does.

extern "C" double kgrade_read(void* memory, size_t bytes) {
    const size_t count = bytes / sizeof(float4);
    read_all<<<(count / 2 + block - 1) / block, block>>>(static_cast<const float4*>(memory), count);
    return bytes;
}

extern "C" double kgrade_copy(void* memory, size_t bytes) {
    cudaMemcpyAsync(static_cast<char*>(memory) + bytes / 2, memory, bytes / 2, cudaMemcpyDeviceToDevice);
    return bytes;
}

extern "C" double kgrade_multiply_add(void* /*memory*/, size_t /*bytes*/) {
    int device = 0;
    int multiprocessors = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    const int blocks = blocks_per_multiprocessor * multiprocessors;
    multiply_add<<<blocks, block>>>(0.999f, 0.001f);
    return 2.0 * chains * steps * block * blocks;
}
