// The simplest kernels that reach each of a card's limits. `kgrade bench` and `kgrade calibrate` build this for the
// card at hand.

#include <mma.h>

constexpr int block = 256;
constexpr int warp = 32;
constexpr int line_bytes = 128;

// Left alone in practice; it keeps the compiler from dropping the work.
__device__ float sink;
constexpr float never_reached = 1e30f;

// What a kernel that times itself has found.
__device__ double reading;

int attribute(cudaDeviceAttr which) {
    int device = 0;
    int value = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

// Whole waves on every card.
int full_grid() {
    constexpr int blocks_per_multiprocessor = 24;
    return blocks_per_multiprocessor * attribute(cudaDevAttrMultiProcessorCount);
}

__global__ void read_all(const float4* values, size_t count) {
    const size_t at = size_t{blockIdx.x} * block + threadIdx.x;
    if (at >= count / 2) return;
    const float4 u = values[at];
    const float4 v = values[at + count / 2];
    if (u.x + u.y + u.z + u.w + v.x + v.y + v.z + v.w > never_reached) sink = 1;
}

// Values that differ, since a card may compress those that do not.
__global__ void write_all(float4* values, size_t count) {
    const size_t at = size_t{blockIdx.x} * block + threadIdx.x;
    const float value = static_cast<unsigned>(at) * 0x9e3779b9u * 0x1p-32f;
    if (at < count) values[at] = make_float4(value, -value, 1 - value, value - 1);
}

constexpr int l2_steps = 256;

// The grid goes round and round a buffer of `pieces`, each as long as a block is wide.
__global__ void read_past_l1(const float4* values, unsigned pieces) {
    float sum = 0;
#pragma unroll 8
    for (unsigned step = 0; step < l2_steps; ++step) {
        const float4 u = __ldcg(&values[(blockIdx.x * l2_steps + step) % pieces * block + threadIdx.x]);
        sum += u.x + u.y + u.z + u.w;
    }
    if (sum > never_reached) sink = sum;
}

constexpr int shared_steps = 4096;

__global__ void read_shared() {
    constexpr int rows = 16;
    __shared__ volatile float tile[rows][block];
    for (int row = 0; row < rows; ++row) tile[row][threadIdx.x] = row;
    float sum = 0;
#pragma unroll 64
    for (int step = 0; step < shared_steps; ++step) sum += tile[step % rows][threadIdx.x];
    if (sum > never_reached) sink = sum;
}

constexpr int chains = 16;
constexpr int float_steps = 4096;
constexpr int double_steps = 512;  // Most cards are 32 or 64 times slower at these.

// Independent chains hide the latency of each multiply-add.
template <class Real, int Steps>
__device__ void multiply_add(Real factor, Real term) {
    Real values[chains];
    for (int i = 0; i < chains; ++i) values[i] = threadIdx.x + i;
#pragma unroll 32
    for (int step = 0; step < Steps; ++step) {
        for (Real& value : values) value = fma(value, factor, term);
    }
    Real sum = 0;
    for (const Real value : values) sum += value;
    if (sum > never_reached) sink = sum;
}

__global__ void multiply_add_floats(float factor, float term) { multiply_add<float, float_steps>(factor, term); }

__global__ void multiply_add_doubles(double factor, double term) { multiply_add<double, double_steps>(factor, term); }

constexpr int tensor_side = 16;
constexpr int tensor_chains = 4;
constexpr int tensor_steps = 512;

__global__ void multiply_add_tiles(float factor) {
#if __CUDA_ARCH__ >= 700
    namespace wmma = nvcuda::wmma;
    wmma::fragment<wmma::matrix_a, tensor_side, tensor_side, tensor_side, __half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, tensor_side, tensor_side, tensor_side, __half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, tensor_side, tensor_side, tensor_side, float> sums[tensor_chains];
    // No two elements are alike, or the compiler could do one half of a product for both.
    for (int i = 0; i < left.num_elements; ++i) left.x[i] = __float2half(factor * (i + 1));
    for (int i = 0; i < right.num_elements; ++i) right.x[i] = __float2half(factor * (i + 2));
    for (int i = 0; i < tensor_chains; ++i) wmma::fill_fragment(sums[i], factor * i);
#pragma unroll 8
    for (int step = 0; step < tensor_steps; ++step) {
        for (auto& sum : sums) wmma::mma_sync(sum, left, right, sum);
    }
    float total = 0;
    for (const auto& sum : sums) {
        for (int i = 0; i < sum.num_elements; ++i) total += sum.x[i];
    }
    if (total > never_reached) sink = total;
#endif
}

__global__ void do_nothing() {}

__global__ void add_to_one_address() {
    if (threadIdx.x % warp == 0) atomicAdd(&sink, 1.0f);
}

__device__ unsigned long long nanoseconds_now() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// The timer ticks as seldom as once a microsecond, so this keeps the card at work for many of them.
__global__ void read_clock_under_load(float factor, float term) {
    constexpr unsigned long long span_ns = 10'000'000;
    const unsigned long long start_ns = nanoseconds_now();
    const long long start = clock64();
    unsigned long long passed_ns = 0;
    for (; passed_ns < span_ns; passed_ns = nanoseconds_now() - start_ns) multiply_add<float, warp>(factor, term);
    if (blockIdx.x == 0 && threadIdx.x == 0) reading = static_cast<double>(clock64() - start) / passed_ns;
}

// Each link holds the address of the next, `stride` pointers on.
__global__ void make_ring(void** ring, int links, int stride) {
    for (int link = threadIdx.x; link < links; link += block) {
        ring[size_t{1} * link * stride] = &ring[size_t{1} * ((link + 1) % links) * stride];
    }
}

template <bool PastL1>
__global__ void follow_ring(unsigned long long at, int links, int laps_to_warm) {
    const auto lap = [&] {
#pragma unroll 16
        for (int link = 0; link < links; ++link) {
            if (PastL1) {
                asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(at));
            } else {
                asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
            }
        }
    };
    for (int warm = 0; warm < laps_to_warm; ++warm) lap();
    const long long start = clock64();
    lap();
    if (at != 0) reading = static_cast<double>(clock64() - start) / links;
}

__global__ void follow_shared_ring() {
    constexpr int steps = 4096;
    __shared__ volatile unsigned ring;
    auto at = static_cast<unsigned>(__cvta_generic_to_shared(const_cast<unsigned*>(&ring)));
    ring = at;
    const long long start = clock64();
#pragma unroll 32
    for (int step = 0; step < steps; ++step) asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(at)::"memory");
    if (at == ring) reading = static_cast<double>(clock64() - start) / steps;
}

// Each of these queues its work on `bytes` of memory, and returns how many bytes it moves or things it does.

extern "C" double kgrade_read(void* memory, size_t bytes) {
    const size_t count = bytes / sizeof(float4);
    read_all<<<(count / 2 + block - 1) / block, block>>>(static_cast<const float4*>(memory), count);
    return bytes;
}

extern "C" double kgrade_write(void* memory, size_t bytes) {
    const size_t count = bytes / sizeof(float4);
    write_all<<<(count + block - 1) / block, block>>>(static_cast<float4*>(memory), count);
    return bytes;
}

extern "C" double kgrade_copy(void* memory, size_t bytes) {
    cudaMemcpyAsync(static_cast<char*>(memory) + bytes / 2, memory, bytes / 2, cudaMemcpyDeviceToDevice);
    return bytes;
}

extern "C" double kgrade_read_l2(void* memory, size_t /*bytes*/) {
    constexpr int piece_bytes = block * sizeof(float4);
    const unsigned pieces = attribute(cudaDevAttrL2CacheSize) / 4 / piece_bytes;
    read_past_l1<<<full_grid(), block>>>(static_cast<const float4*>(memory), pieces);
    return 1.0 * l2_steps * piece_bytes * full_grid();
}

extern "C" double kgrade_read_shared(void* /*memory*/, size_t /*bytes*/) {
    read_shared<<<full_grid(), block>>>();
    return 1.0 * shared_steps * sizeof(float) * block * full_grid();
}

extern "C" double kgrade_float_multiply_adds(void* /*memory*/, size_t /*bytes*/) {
    multiply_add_floats<<<full_grid(), block>>>(0.999f, 0.001f);
    return 1.0 * chains * float_steps * block * full_grid();
}

extern "C" double kgrade_double_multiply_adds(void* /*memory*/, size_t /*bytes*/) {
    multiply_add_doubles<<<full_grid(), block>>>(0.999, 0.001);
    return 1.0 * chains * double_steps * block * full_grid();
}

extern "C" double kgrade_tensor_multiply_adds(void* /*memory*/, size_t /*bytes*/) {
    constexpr int first_generation_with_tensor_cores = 7;
    multiply_add_tiles<<<full_grid(), block>>>(0.001f);
    if (attribute(cudaDevAttrComputeCapabilityMajor) < first_generation_with_tensor_cores) return 0;
    return 1.0 * tensor_chains * tensor_steps * tensor_side * tensor_side * tensor_side * (block / warp) * full_grid();
}

extern "C" double kgrade_start_blocks(void* /*memory*/, size_t /*bytes*/) {
    constexpr int blocks = 1 << 21;
    do_nothing<<<blocks, warp>>>();
    return blocks;
}

extern "C" double kgrade_launch(void* /*memory*/, size_t /*bytes*/) {
    constexpr int launches = 256;
    for (int launch = 0; launch < launches; ++launch) do_nothing<<<1, warp>>>();
    return launches;
}

extern "C" double kgrade_add_atomically(void* /*memory*/, size_t /*bytes*/) {
    constexpr int blocks = 1 << 16;
    add_to_one_address<<<blocks, block>>>();
    return blocks * (block / warp);
}

// Each of these waits for its kernel, and returns what that read from the card's own clocks.

double take_reading() {
    double value = 0;
    cudaMemcpyFromSymbol(&value, reading, sizeof value);
    return value;
}

extern "C" double kgrade_clock_ghz(void* /*memory*/, size_t /*bytes*/) {
    constexpr int blocks_that_any_multiprocessor_holds = 4;
    const int blocks = blocks_that_any_multiprocessor_holds * attribute(cudaDevAttrMultiProcessorCount);
    read_clock_under_load<<<blocks, block>>>(0.999f, 0.001f);
    return take_reading();
}

extern "C" double kgrade_shared_latency(void* /*memory*/, size_t /*bytes*/) {
    follow_shared_ring<<<1, 1>>>();
    return take_reading();
}

constexpr int ring_links = 2048;

extern "C" double kgrade_l1_latency(void* memory, size_t /*bytes*/) {
    make_ring<<<1, block>>>(static_cast<void**>(memory), ring_links, 1);
    follow_ring<false><<<1, 1>>>(reinterpret_cast<unsigned long long>(memory), ring_links, 1);
    return take_reading();
}

extern "C" double kgrade_l2_latency(void* memory, size_t /*bytes*/) {
    make_ring<<<1, block>>>(static_cast<void**>(memory), ring_links, line_bytes / sizeof(void*));
    follow_ring<true><<<1, 1>>>(reinterpret_cast<unsigned long long>(memory), ring_links, 1);
    return take_reading();
}

// The links are too far apart to be fetched together, and reading the rest of the memory pushes them out of L2.
extern "C" double kgrade_dram_latency(void* memory, size_t bytes) {
    constexpr int stride_bytes = 9 * line_bytes;
    constexpr size_t ring_bytes = size_t{ring_links} * stride_bytes;
    make_ring<<<1, block>>>(static_cast<void**>(memory), ring_links, stride_bytes / sizeof(void*));
    kgrade_read(static_cast<char*>(memory) + ring_bytes, bytes - ring_bytes);
    follow_ring<true><<<1, 1>>>(reinterpret_cast<unsigned long long>(memory), ring_links, 0);
    return take_reading();
}
