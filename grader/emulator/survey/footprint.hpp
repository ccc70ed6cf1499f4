// The global memory that one block touches: how much of it is new to the block, how soon the rest comes again, and how
// much other blocks touch too.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "device/counts.hpp"
#include "emulator/machine/memory.hpp"

namespace kgrade::emulator {

/// A bit for each sector of a cache line.
using SectorMask = std::uint8_t;

/// One request's part in one cache line.
struct LineTouch {
    std::uint64_t line = 0;  ///< Its address, over the size of a line.
    /// When it would happen if the warps ran side by side, which they do not here. A warp's batch of loads has one
    /// turn.
    std::uint64_t turn = 0;
    std::uint32_t warp = 0;
    std::uint32_t source_line = 0;
    std::uint32_t jumps = 0;  ///< As `LoopSkipper` has these three.
    float weight = 1;
    float innermost_weight = 1;
    SectorMask sectors = 0;
    BufferUse::Kind kind = BufferUse::Kind::read;
    bool passes_l1_by = false;
};

/// In classes of `lines_between`, each twice as wide as the one before.
class ReuseCounts {
public:
    void add(Reuse reuse);
    void add(const ReuseCounts& other, double times);
    /// Each class that has any, with its mean.
    [[nodiscard]] std::vector<Reuse> classes() const;

private:
    static constexpr unsigned lines_of_first_class = 16;
    std::array<Reuse, 12> sums_{};  ///< Their lines are summed over their sectors.
};

/// A buffer's address, and what is done to it.
using UseKey = std::pair<Address, BufferUse::Kind>;

class BlockFootprint {
public:
    BlockFootprint() = default;
    /// Adds the first sectors and lines to `workloads`, which go by source line.
    BlockFootprint(std::vector<LineTouch> touches, Memory& memory, std::map<std::uint32_t, Workload>& workloads);

    /// Takes out the sectors that `earlier` has too. For each use, it gives their share of all that the block had.
    std::map<UseKey, double> take_overlap(const BlockFootprint& earlier);
    /// For each use, the share of its sectors that go on neither from one that this block fetches in the same turn, nor
    /// from one of the block before it.
    [[nodiscard]] std::map<UseKey, double> run_starts(const BlockFootprint& before) const;
    /// For each use, the first byte of its lowest cache line.
    [[nodiscard]] std::map<UseKey, Address> lowest_addresses() const;

    std::map<UseKey, BufferUse> uses;  ///< With no runs, reuse or overlaps.
    std::map<UseKey, ReuseCounts> reuse;

private:
    static constexpr std::size_t kinds = 3;

    struct Line {
        Address buffer = 0;
        std::array<SectorMask, kinds> sectors{};
        // Of each sector's first touch.
        std::array<float, sectors_per_line> weights{};
        std::array<std::uint64_t, sectors_per_line> turns{};
        // Numbers of touches, from 1.
        std::array<std::uint32_t, sectors_per_line> sector_touched_at{};
        std::uint32_t touched_at = 0;
        std::uint64_t arrival = 0;  ///< The turn in which a sector of it was last read for the first time.
        std::uint32_t jumps = 0;
    };

    class TouchOrder;

    [[nodiscard]] SectorMask sectors_in(std::uint64_t line, std::size_t kind) const;
    [[nodiscard]] bool has_in_turn(std::uint64_t sector, std::size_t kind, std::uint64_t turn) const;
    void count_reuse(const LineTouch& touch, std::uint32_t number, Line& line, TouchOrder& order);
    void count_new_sectors(const LineTouch& touch, Line& line, Memory& memory);

    std::unordered_map<std::uint64_t, Line> lines_;
    std::uint32_t turn_began_at_ = 0;  ///< The number of the present turn's first touch.
};

}  // namespace kgrade::emulator
