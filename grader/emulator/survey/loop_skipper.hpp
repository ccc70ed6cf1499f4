// Runs a long loop in part. Its first rounds show by how much each register moves in a round, and so how many rounds
// are left. The warp then jumps to the middle, runs a stretch whose counts stand for all that is left out, and jumps to
// the last round.
#pragma once

#include <map>
#include <vector>

#include "emulator/assembler/dataflow.hpp"
#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

struct Loop {
    /// Pairs: the two sides of each comparison that can end it. Then the registers that one round hands to the next.
    std::vector<Operand> watched;
    std::size_t tests = 0;
    /// How many rounds stand for the rest. The first warp chooses, so that all warps and blocks run the same ones.
    unsigned stretch = 0;
};

/// By the instruction that closes each.
using Loops = std::map<Pc, Loop>;

/// `skeleton` says which of the program's instructions run.
Loops find_loops(const Dataflow& flow, const Program& skeleton);

/// From here on, the fewest rounds stand for the rest.
void shorten_stretches(Loops& loops);

/// One warp's.
class LoopSkipper {
public:
    /// Forgets the loops that a warp at `pc` has left.
    void move_to(Pc pc) {
        while (!visits_.empty() && visits_.back().end < pc) visits_.pop_back();
    }

    /// It may move the warp's registers on by many rounds. `effort` is all that surveying the warp has taken so far.
    void end_round(Warp& warp, LaneMask lanes, Pc end, Loop& loop, std::uint64_t effort);

    /// For how many runs of an instruction the present one stands.
    [[nodiscard]] double weight() const;
    /// The innermost loop's part in that.
    [[nodiscard]] double innermost_weight() const { return visits_.empty() ? 1 : visits_.back().weight; }
    [[nodiscard]] unsigned jumps() const { return jumps_; }

private:
    /// For each watched operand, each lane's.
    using Snapshot = std::vector<std::array<Bits, warp_size>>;

    struct Visit {
        Pc end = 0;
        unsigned rounds = 0;       ///< Since it began to watch, or since the first jump.
        std::uint64_t effort = 0;  ///< At the end of the round before.
        Snapshot values;
        Snapshot steps;
        std::uint64_t rounds_stood_for = 0;  ///< Zero while it watches.
        std::uint64_t second_jump = 0;
        double weight = 1;
    };

    void watch(Warp& warp, LaneMask lanes, Loop& loop, Visit& visit, std::uint64_t effort_of_round);
    void jump(Warp& warp, LaneMask lanes, const Loop& loop, const Visit& visit, std::uint64_t rounds);

    std::vector<Visit> visits_;  ///< The innermost last.
    unsigned jumps_ = 0;
};

}  // namespace kgrade::emulator
