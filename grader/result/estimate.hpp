// What a card would probably take for the timed cases, and why. It informs, and no score is worked out from it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/place.hpp"
#include "spec/ladder.hpp"

namespace kgrade {

/// What a launch may have to wait for.
enum class SpeedLimit {
    dram,          ///< Bytes to and from device memory.
    l2,            ///< Sectors between the multiprocessors and L2.
    l1,            ///< Passes through L1 and shared memory, which are one unit.
    issue,         ///< Instructions, float32 and integer arithmetic included.
    float64,       ///< The unit for doubles.
    special,       ///< The unit for reciprocals, transcendentals and conversions.
    tensor,        ///< The tensor cores.
    atomics,       ///< Atomic updates of global memory.
    latency,       ///< Waits for loads, results and barriers, with too few warps to fill them.
    block_starts,  ///< The rate at which a multiprocessor takes new blocks.
    launches,      ///< The fixed cost of each launch, copy and fill.
};

constexpr auto stored_names(SpeedLimit) {
    return std::array{"dram",   "l2",      "l1",      "issue",        "float64", "special",
                      "tensor", "atomics", "latency", "block_starts", "launches"};
}

struct LineShare {
    SourceLine where;
    double share = 0;  ///< From 0 to 1.
};

struct LimitTime {
    SpeedLimit limit = SpeedLimit::dram;
    double milliseconds = 0;       ///< If nothing else took any time.
    std::vector<LineShare> lines;  ///< The largest few, largest first. Empty for a limit that no line causes.
};

struct Saving {
    Waste waste = Waste::scattered_loads;
    double milliseconds = 0;       ///< By how much the time would fall if only this were removed.
    std::vector<LineShare> lines;  ///< As a limit's.
};

/// Instructions are those that ptxas leaves, and each is counted once for each thread that runs it.
struct WorkPerOutput {
    double instructions = 0;
    double global_loads = 0;
    double shared_loads = 0;
    double global_stores = 0;  ///< Atomics included.
    double dram_bytes = 0;
};

/// All launches of one kernel that have the same grid and block, or else all copies and fills.
struct LaunchEstimate {
    std::string kernel;  ///< The mangled name. Empty for the copies and fills.
    Dim3 grid;
    Dim3 block;
    std::uint64_t launches = 1;
    double milliseconds = 0;        ///< Of all of them, as are the limits and the savings.
    int resident_blocks = 0;        ///< That one multiprocessor can hold.
    double waves = 0;               ///< The grid's blocks, over those that the card can hold.
    std::vector<LimitTime> limits;  ///< Largest first.
    std::vector<Saving> savings;    ///< Largest first. Only for what the kernel does, and none under 1% of its time.
};

struct CaseEstimate {
    std::string name;
    double milliseconds = 0;
    SpeedLimit limit = SpeedLimit::dram;   ///< The largest, summed over the launches.
    std::vector<LaunchEstimate> launches;  ///< Longest first.
    WorkPerOutput per_output;              ///< For each element of the outputs.
};

struct Estimate {
    std::string card;
    std::optional<double> ratio;      ///< As `Result::ratio`. Empty where the reference's time on that card is unknown.
    std::vector<CaseEstimate> cases;  ///< Every public timed case: an estimate is whole, or withheld.

    // From the spec. A shape of the user's choosing has neither.
    std::optional<double> speed_points;  ///< That `ratio` would earn.
    std::vector<Rung> ladder;
};

}  // namespace kgrade
