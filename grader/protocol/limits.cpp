#include "protocol/limits.hpp"

#include <algorithm>
#include <cstdio>

#include "system/arithmetic.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

struct Generation {
    int architecture;
    int multiprocessors;
    int threads;  ///< This and the next two are of one multiprocessor.
    int blocks;
    int shared_kb;
    int opt_in_kb;  ///< Of one block.
    int l2_kb;
};

// clang-format off
constexpr Generation generations[] = {
    // sm  count  threads  blocks  shared  opt-in      L2
    {  50,     5,    2048,     32,     64,     48,   2048},
    {  52,    16,    2048,     32,     96,     48,   2048},
    {  60,    56,    2048,     32,     64,     48,   4096},
    {  61,    20,    2048,     32,     96,     48,   2048},
    {  70,    80,    2048,     32,     96,     96,   6144},
    {  75,    40,    1024,     16,     64,     64,   4096},
    {  80,   108,    2048,     32,    164,    163,  40960},
    {  86,    82,    1536,     16,    100,     99,   6144},
    {  89,   128,    1536,     24,    100,     99,  73728},
    {  90,   132,    2048,     32,    228,    227,  51200},
    { 100,   148,    2048,     32,    228,    227, 129024},
    { 120,   170,    1536,     24,    100,     99,  98304},
};
// clang-format on

constexpr int bytes_per_kb = kibibyte;
constexpr int ampere = 80;

Generation generation_of(int architecture) {
    Generation nearest = generations[0];
    for (const Generation& generation : generations) {
        if (generation.architecture <= architecture) nearest = generation;
    }
    return nearest;
}

/// What a block that uses `shared_bytes` takes from its multiprocessor.
std::uint64_t shared_taken(const DeviceLimits& limits, std::uint64_t shared_bytes) {
    const std::uint64_t unit = limits.architecture >= ampere ? 128 : 256;
    return round_up(shared_bytes + limits.shared_reserved_per_block, unit);
}

}  // namespace

DeviceLimits emulated_limits(int architecture) {
    const Generation generation = generation_of(architecture);
    DeviceLimits limits;
    std::snprintf(limits.name, sizeof limits.name, "kgrade emulator (sm_%d)", architecture);
    limits.architecture = architecture;
    limits.multiprocessors = generation.multiprocessors;
    limits.threads_per_multiprocessor = generation.threads;
    limits.blocks_per_multiprocessor = generation.blocks;
    limits.shared_per_multiprocessor = generation.shared_kb * bytes_per_kb;
    limits.shared_per_block_opt_in = generation.opt_in_kb * bytes_per_kb;
    if (architecture >= ampere) limits.shared_reserved_per_block = bytes_per_kb;
    limits.l2_bytes = generation.l2_kb * bytes_per_kb;
    // Round figures, so that a program that divides by them goes on.
    limits.clock_khz = 1'000'000;
    limits.memory_clock_khz = 1'000'000;
    limits.memory_bus_bits = 256;
    limits.memory_bytes = 16 * gibibyte;
    return limits;
}

std::uint64_t warps_by_registers(int registers) {
    // A warp takes its registers in units, all from one of the equal files.
    constexpr std::uint64_t unit = 256;
    constexpr std::uint64_t files = 4;
    const std::uint64_t per_warp = round_up(std::uint64_t{warp_size} * std::max(registers, 1), unit);
    const std::uint64_t warps_per_file = registers_per_multiprocessor / files / per_warp;
    return warps_per_file * files;
}

int resident_blocks(const DeviceLimits& limits, int threads, int registers, std::uint64_t shared_bytes) {
    if (threads < 1 || threads > max_block_threads) return 0;
    const std::uint64_t warps = divide_up(threads, warp_size);
    const std::uint64_t shared = shared_taken(limits, shared_bytes);

    std::uint64_t blocks = limits.blocks_per_multiprocessor;
    blocks = std::min(blocks, limits.threads_per_multiprocessor / warp_size / warps);
    blocks = std::min(blocks, warps_by_registers(registers) / warps);
    if (shared > 0) blocks = std::min(blocks, limits.shared_per_multiprocessor / shared);
    return static_cast<int>(blocks);
}

}  // namespace kgrade
