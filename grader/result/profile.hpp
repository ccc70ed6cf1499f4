#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "result/place.hpp"

namespace kgrade {

/// What the emulator counted on one source line. A request is one memory instruction of one warp, and an atomic counts
/// as a store.
struct LineCounts {
    SourceLine where;
    std::uint64_t instructions = 0;  ///< Warp instructions.
    std::uint64_t active_lanes = 0;  ///< Summed over those instructions.
    std::uint64_t global_loads = 0;
    std::uint64_t global_stores = 0;
    std::uint64_t load_sectors = 0;
    std::uint64_t store_sectors = 0;
    std::uint64_t ideal_sectors = 0;  ///< For the same distinct bytes, were they packed.
    std::uint64_t shared_requests = 0;
    std::uint64_t bank_conflicts = 0;  ///< Passes beyond the fewest that the requests need.
    std::uint64_t constant_requests = 0;
    std::uint64_t cache_lines = 0;  ///< The 128-byte lines that global requests touch, summed like the sectors.
    std::uint64_t threads = 0;      ///< Of `KernelProfile::threads`, those that ran this line at all.
};

/// One kernel at one launch configuration. Launches that share both are added up.
struct KernelProfile {
    std::string kernel;  ///< The mangled name.
    Dim3 grid;
    Dim3 block;
    std::uint64_t launches = 1;
    int registers = 0;
    std::uint64_t shared_bytes = 0;  ///< Static and dynamic, per block.
    std::uint64_t spill_bytes = 0;
    double occupancy = 0;           ///< Theoretical, from 0 to 1.
    std::vector<LineCounts> lines;  ///< In source order. Library code that is not inlined has no line, and is first.
    std::uint64_t threads = 0;      ///< Those that the counts cover: fewer than were launched, in a sampled call.
    std::uint64_t storing_threads = 0;  ///< Of those, the ones that stored to global memory.
};

}  // namespace kgrade
