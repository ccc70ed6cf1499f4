#include "protocol/limits.hpp"

#include <algorithm>
#include <cstdio>

namespace kgrade {
namespace {

struct Generation {
    int architecture, multiprocessors, threads, blocks, shared_kb, opt_in_kb, l2_kb;
};

constexpr Generation generations[] = {
    {50, 5, 2048, 32, 64, 48, 2048},      {52, 16, 2048, 32, 96, 48, 2048},       {60, 56, 2048, 32, 64, 48, 4096},
    {61, 20, 2048, 32, 96, 48, 2048},     {70, 80, 2048, 32, 96, 96, 6144},       {75, 40, 1024, 16, 64, 64, 4096},
    {80, 108, 2048, 32, 164, 163, 40960}, {86, 82, 1536, 16, 100, 99, 6144},      {89, 128, 1536, 24, 100, 99, 73728},
    {90, 132, 2048, 32, 228, 227, 51200}, {100, 148, 2048, 32, 228, 227, 129024}, {120, 170, 1536, 24, 100, 99, 98304},
};

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

DeviceLimits emulated_limits(int architecture) {
    Generation known = generations[0];
    for (const Generation& generation : generations) {
        if (generation.architecture <= architecture) known = generation;
    }
    DeviceLimits limits;
    std::snprintf(limits.name, sizeof limits.name, "kgrade emulator (sm_%d)", architecture);
    limits.architecture = architecture;
    limits.multiprocessors = known.multiprocessors;
    limits.threads_per_multiprocessor = known.threads;
    limits.blocks_per_multiprocessor = known.blocks;
    limits.shared_per_multiprocessor = known.shared_kb << 10;
    limits.shared_per_block_opt_in = known.opt_in_kb << 10;
    limits.shared_reserved_per_block = architecture >= 80 ? 1024 : 0;
    limits.l2_bytes = known.l2_kb << 10;
    // Round figures, so that a program that divides by them goes on.
    limits.clock_khz = limits.memory_clock_khz = 1'000'000;
    limits.memory_bus_bits = 256;
    limits.memory_bytes = std::uint64_t{16} << 30;
    return limits;
}

int resident_blocks(const DeviceLimits& limits, int threads, int registers, std::uint64_t shared_bytes) {
    if (threads < 1 || threads > max_block_threads) return 0;
    const std::uint64_t warps = round_up(threads, warp_size) / warp_size;
    // A warp takes its registers in units of 256 from one of four equal files.
    const std::uint64_t warp_registers = round_up(std::uint64_t{warp_size} * std::max(registers, 1), 256);
    const std::uint64_t by_registers = registers_per_multiprocessor / 4 / warp_registers * 4 / warps;
    const std::uint64_t shared =
        round_up(shared_bytes + limits.shared_reserved_per_block, limits.architecture >= 80 ? 128 : 256);
    const std::uint64_t most = limits.blocks_per_multiprocessor;
    const std::uint64_t by_shared = shared == 0 ? most : limits.shared_per_multiprocessor / shared;
    return static_cast<int>(
        std::min({most, by_registers, by_shared, limits.threads_per_multiprocessor / warp_size / warps}));
}

}  // namespace kgrade
