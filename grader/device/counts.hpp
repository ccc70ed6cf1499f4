// What one call of `solve` asks of a card, scaled up from a survey of a few blocks. Nothing here depends on the card,
// so the same counts serve an estimate for any.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "device/operation.hpp"
#include "result/place.hpp"

namespace kgrade {

constexpr unsigned sector_bytes = 32;
constexpr unsigned cache_line_bytes = 128;
constexpr unsigned sectors_per_line = cache_line_bytes / sector_bytes;

/// Instructions and requests are a warp's, and those that ptxas leaves. A pass is one cycle of the unit that serves
/// both L1 and shared memory.
struct Workload {
#define KGRADE_TALLY(name) double name = 0;
#include "device/tallies.def"
#undef KGRADE_TALLY

    /// Adds `other`, `times` over.
    void add(const Workload& other, double times = 1);
};

struct Tally {
    const char* name;
    double Workload::*count;
};

inline constexpr std::array tallies{
#define KGRADE_TALLY(name) Tally{#name, &Workload::name},
#include "device/tallies.def"
#undef KGRADE_TALLY
};

inline void Workload::add(const Workload& other, double times) {
    for (const Tally& tally : tallies) this->*tally.count += times * other.*tally.count;
}

struct LineWorkload {
    SourceLine where;
    Workload workload;
};

/// The time that a block takes with a multiprocessor to itself: between each two barriers, that of its slowest warp.
struct CriticalPath {
    double load_waits = 0;  ///< Trips to global memory, one after the other.
    double cycles = 0;      ///< All else.
};

/// Sectors that a block comes back to, after it has touched about so many other cache lines.
struct Reuse {
    double lines_between = 0;
    double sectors = 0;
};

/// A part of a block's sectors that an earlier block touches too, and no nearer one.
struct Overlap {
    double distance = 0;  ///< In blocks, in the order that they start.
    double share = 0;
};

/// How a launch reads, writes or atomically updates one buffer.
struct BufferUse {
    enum class Kind { read, write, update };

    Kind kind = Kind::read;
    double buffer_bytes = 0;
    // Different ones within each block, summed over the blocks.
    double sectors = 0;
    double lines = 0;
    double runs = 0;  ///< Stretches of sectors that are moved together, less those that go on from the block before.
    /// Of the times that a block waits for new sectors, the share in which some are this buffer's.
    double share_of_waits = 0;
    std::vector<Reuse> reuse;       ///< Soonest first. Updates have none.
    std::vector<Overlap> overlaps;  ///< Nearest first.
};

constexpr auto stored_names(BufferUse::Kind) { return std::array{"read", "write", "update"}; }

/// Of one launch, which may stand for several of the same kernel, grid and block.
struct LaunchCounts {
    std::string kernel;  ///< The mangled name.
    Dim3 grid;
    Dim3 block;
    std::uint64_t launches = 1;
    KernelResources resources;  ///< Its shared memory includes the launch's own.
    double code_size = 0;       ///< In instructions.

    double busy_blocks = 0;    ///< Those that touch global memory.
    double longest_block = 1;  ///< Its instructions, over those of an average busy block.
    CriticalPath path;         ///< Of an average busy block.
    Workload workload;
    std::vector<BufferUse> buffers;
    std::vector<LineWorkload> lines;  ///< `workload` by source line.
};

/// Copies and fills on the card, and uploads.
struct TransferCounts {
    double operations = 0;
    double bytes_read = 0;
    double bytes_written = 0;
    double bytes_uploaded = 0;
    double bytes_read_back = 0;  ///< By the copy to the host at which the survey ended, if it did. It has no time.
};

struct CallCounts {
    std::vector<LaunchCounts> launches;  ///< In the order of the call.
    TransferCounts transfers;
    bool launches_may_overlap = false;  ///< Since they are in several streams.
};

}  // namespace kgrade
