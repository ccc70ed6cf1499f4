// The state of one launch while it runs.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <tuple>
#include <vector>

#include "emulator/checks/finding_log.hpp"
#include "emulator/machine/observer.hpp"
#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// Ends the call. A finding in the log says why.
struct Halt {};
/// Ends a sampled launch, which has used its share or needs a value that the emulator cannot know.
struct SampleEnd {};

constexpr unsigned barriers_per_block = 16;

struct Barrier {
    std::array<LaneMask, warp_size> arrived{};  ///< By warp.
    std::uint32_t complete = 0;                 ///< The warps whose live lanes have all arrived.
    std::uint32_t expected = 0;                 ///< Threads, or zero for the whole block.
    std::uint32_t votes = 0, voters = 0;
    Origin origin = is_set;  ///< Of the votes.
};

struct Block {
    explicit Block(Grid& grid);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    void start(std::uint32_t number, Dim3 at);

    std::uint32_t serial = 0;  ///< Counts the launch's blocks in the order that they start.
    std::uint32_t slot = 0;    ///< Blocks that are resident together have different slots.
    Dim3 index;
    std::vector<Warp> warps;
    std::uint32_t live_warps = 0;  ///< A mask.
    std::deque<Region> shared;
    std::array<Barrier, barriers_per_block> barriers;
    std::uint32_t barriers_in_use = 0;  ///< A mask.
};

/// What lasts from one launch to the next.
struct Machine {
    Memory memory;
    Origins origins;
    FindingLog log;
    std::vector<std::unique_ptr<Observer>> observers;
    bool sampled = false;
    bool work_skipped = false;  ///< Writable memory may differ from what a card would hold.
    std::uint64_t work = 0;     ///< In this call: warp instructions, with memory accesses weighing more.
    std::uint64_t operations = 0;
    std::uint64_t printed = 0;
};

struct Grid {
    Grid(Machine& on, const Program& code, const Launch& work_item, std::uint32_t multiprocessor_count);

    [[nodiscard]] Dim3 thread_index(unsigned thread) const;
    /// The index of the block that starts as number `serial`.
    [[nodiscard]] Dim3 block_index(std::uint32_t serial) const;
    Origin origin(UnsetKind kind, const SourceLine& where, const Region* region = nullptr);
    /// Reports that a branch or an address depends on unset `lanes` of an operand. Mostly throws.
    void use_unset(Warp& warp, const Instruction& instruction, Operand operand, LaneMask lanes, Use use);
    [[noreturn]] void halt(Finding finding);

    template <class... Parameters, class... Arguments>
    void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
        for (const auto& observer : machine.observers) ((*observer).*event)(arguments...);
    }

    Machine& machine;
    Memory& memory;
    std::uint64_t& work;
    const Program& program;
    const Routine& kernel;
    const Launch& launch;
    const std::uint32_t multiprocessors;
    Region parameters;
    std::vector<const Preset*> block_presets;
    std::vector<std::uint64_t> sample;    ///< The linear indices of the blocks to run. Empty for all of them.
    std::vector<Region*> recent_regions;  ///< By instruction: the global region that it touched last.
    std::uint64_t progress = 0;           ///< Grows with anything that could end another warp's wait.
    std::uint64_t refused_requests = 0;
    std::uint64_t held_bytes = 0;  ///< In saved registers and pending copies.

private:
    std::map<std::tuple<UnsetKind, const SourceLine*, const Region*>, Origin> known_origins_;
};

}  // namespace kgrade::emulator
