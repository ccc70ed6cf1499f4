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
    /// The warps of a block are taken to keep step, so touches happen in this order whichever warp ran first.
    std::uint64_t turn = 0;
    std::uint32_t source_line = 0;
    std::uint32_t jumps = 0;  ///< As `LoopSkipper` has these three.
    float weight = 1;
    float innermost_weight = 1;
    SectorMask sectors = 0;
    BufferUse::Kind kind = BufferUse::Kind::read;
    bool passes_l1_by = false;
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
    /// For each use, the share of its sectors that go on from none of this block's, or of the one before it.
    [[nodiscard]] std::map<UseKey, double> run_starts(const BlockFootprint& before) const;

    std::map<UseKey, BufferUse> uses;  ///< With no runs or overlaps.
    Rereads rereads{};

private:
    static constexpr std::size_t kinds = 3;

    struct Line {
        Address buffer = 0;
        std::array<SectorMask, kinds> sectors{};
        std::array<float, sectors_per_line> weights{};  ///< Of each sector's first touch.
        std::array<std::uint32_t, sectors_per_line> sector_read_at{};
        std::uint32_t read_at = 0;  ///< The number of a touch, from 1.
        std::uint32_t jumps = 0;
    };

    class ReadOrder;

    [[nodiscard]] SectorMask sectors_in(std::uint64_t line, std::size_t kind) const;
    void count_rereads(const LineTouch& touch, std::uint32_t number, Line& line, ReadOrder& order);

    std::unordered_map<std::uint64_t, Line> lines_;
};

}  // namespace kgrade::emulator
