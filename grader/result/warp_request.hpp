#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "result/subject.hpp"

namespace kgrade {

/// What a result keeps, over all of its kernels.
constexpr std::size_t most_warp_requests = 48;

/// One memory instruction of one warp, lane by lane. Of a line's requests that do the same to the same array, it is the
/// costliest that the emulator saw.
struct WarpRequest {
    SourceLine where;
    KernelLaunch launch;
    Actor actor;  ///< The thread of lane 0, and what the warp does.
    Storage storage;
    std::uint32_t element_bytes = 0;
    std::uint32_t lane_bytes = 0;
    std::uint32_t lead = 0;             ///< The storage starts this many bytes into a cache line, or a row of banks.
    std::uint32_t lanes = 0;            ///< A bit for each that takes part.
    std::vector<std::int64_t> offsets;  ///< Of those lanes, in bytes from the storage's start.
    std::uint32_t cost = 0;             ///< In sectors of global memory, or passes through shared memory.
    std::uint32_t least_cost = 0;       ///< That the same bytes could have.
    std::string sizes;                  ///< Of the case, which is public. Filled in by the judge.
};

}  // namespace kgrade
