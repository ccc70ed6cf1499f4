// The limits of a card, which the worker enforces and the runtime reports.
#pragma once

#include <cstdint>

#include "protocol/address_space.hpp"

namespace kgrade {

/// Room for every attribute that CUDA has numbered, and for those of some later releases.
constexpr int attribute_count = 192;

/// What differs from card to card. Plain data: it also goes to the submission.
struct DeviceLimits {
    char name[96] = {};
    int architecture = 0;  ///< 90 for sm_90.
    int multiprocessors = 0;
    int threads_per_multiprocessor = 0;
    int blocks_per_multiprocessor = 0;
    int shared_per_multiprocessor = 0;
    int shared_per_block_opt_in = 0;
    int shared_reserved_per_block = 0;
    int l2_bytes = 0;
    int clock_khz = 0;
    int memory_clock_khz = 0;
    int memory_bus_bits = 0;
    int driver_version = 0;  ///< Zero where no card is at hand.
    std::uint64_t memory_bytes = 0;
    DeviceRange addresses;
    unsigned char uuid[16] = {};
    int attributes[attribute_count] = {};  ///< By their numbers, which CUDA's driver and runtime share.
};

// The same on every card that CUDA 12 and 13 support.
constexpr int warp_size = 32;
constexpr int max_block_threads = 1024;
constexpr int max_block_z = 64;
constexpr int max_grid_x = 0x7FFF'FFFF;
constexpr int max_grid_yz = 65535;
constexpr int default_shared_per_block = 48 * 1024;
constexpr int registers_per_multiprocessor = 65536;
constexpr int constant_memory_bytes = 65536;

/// The warps that a multiprocessor has registers for, at `registers` for each thread.
std::uint64_t warps_by_registers(int registers);

/// The blocks of a kernel that one multiprocessor holds at a time.
int resident_blocks(const DeviceLimits& limits, int threads, int registers, std::uint64_t shared_bytes);

}  // namespace kgrade
