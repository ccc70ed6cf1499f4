// The state of one launch while it runs.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "emulator/machine/grid_barrier.hpp"
#include "emulator/machine/machine.hpp"
#include "emulator/machine/meeting.hpp"
#include "emulator/machine/warp.hpp"
#include "protocol/limits.hpp"

namespace kgrade::emulator {

constexpr unsigned barriers_per_block = 16;
constexpr unsigned most_warps_per_block = max_block_threads / warp_size;

/// The card's.
struct Multiprocessors {
    std::uint32_t count = 0;
    std::uint32_t warps = 0;  ///< That each holds.
};

/// A bit for each of a block's warps. What works on a mask of lanes works on this.
using WarpMask = LaneMask;

struct Barrier {
    static constexpr std::uint32_t entire_block = 0;

    std::array<LaneMask, most_warps_per_block> arrived{};  ///< By warp.
    WarpMask complete = 0;                                 ///< Those whose live lanes have all arrived.
    std::uint32_t expected = entire_block;                 ///< Threads.

    // For `__syncthreads_count` and its kin.
    std::uint32_t votes = 0;
    std::uint32_t voters = 0;
    Origin origin = is_set;
};

/// A place for a block on the card. Once one has ended, the next starts in the same object.
struct Block {
    explicit Block(Grid& grid);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    void start(std::uint32_t number, Dim3 at);

    std::uint32_t serial = 0;  ///< Counts the launch's blocks in the order that they start.
    std::uint32_t slot = 0;    ///< Blocks that are resident together have different slots.
    Dim3 index;
    std::vector<Warp> warps;
    WarpMask live_warps = 0;
    std::vector<std::unique_ptr<Region>> shared;  ///< One for each of `Program::shared`.
    std::array<Barrier, barriers_per_block> barriers;
    std::uint32_t barriers_in_use = 0;  ///< A bit for each.
};

struct Grid {
    Grid(Machine& on, const Program& linked, const Launch& launched, Multiprocessors of_card);

    [[nodiscard]] unsigned warps_per_block() const;
    [[nodiscard]] std::uint64_t blocks_to_run() const { return sample.empty() ? extents.volume() : sample.size(); }
    [[nodiscard]] Dim3 thread_index(unsigned thread) const;
    /// The index of the block that starts as number `serial`.
    [[nodiscard]] Dim3 block_index(std::uint32_t serial) const;
    /// Records an origin. `where` is one of the module's lines.
    Origin origin(UnsetKind kind, const SourceLine& where, const Region* region = nullptr);

    template <class... Parameters, class... Arguments>
    void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
        for (const auto& observer : machine.observers) ((*observer).*event)(arguments...);
    }

    Machine& machine;
    Memory& memory;       ///< The machine's.
    std::uint64_t& work;  ///< The machine's.
    const Program& program;
    const Routine& kernel;
    const Launch& launch;
    const Multiprocessors multiprocessors;
    Region parameters;
    std::vector<const Preset*> block_presets;
    Dim3 extents = launch.grid;           ///< Of the corner of the grid that is run. No other block has any effect.
    std::vector<std::uint64_t> sample;    ///< The linear indices of the blocks to run. Empty for all of them.
    std::vector<Region*> recent_regions;  ///< By instruction: the global region that it touched last.
    std::uint64_t progress = 0;           ///< Grows with anything that could end another warp's wait.
    std::uint64_t refused_requests = 0;
    bool has_stranded_lanes = false;
    std::uint64_t call_frame_bytes = 0;  ///< The host memory that all threads' calls take.
    Meeting meeting;                     ///< The one in progress.
    GridBarrier barrier;

private:
    /// Spares `Origins` the comparing of strings.
    std::map<std::tuple<UnsetKind, const SourceLine*, const Region*>, Origin> known_origins_;
};

}  // namespace kgrade::emulator
