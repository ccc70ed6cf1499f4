#pragma once

#include "emulator/machine/observer.hpp"

namespace kgrade::emulator {

/// An observer that is also told of every single instruction, which is too slow for any but a traced call. It may throw
/// Halt when it has seen enough.
class Follower : public Observer {
public:
    /// Runs an instruction that goes on to the next.
    virtual void follow(Warp& warp, const Instruction& instruction, LaneMask lanes) = 0;
    /// At a branch that has a guard.
    virtual void branching(Warp& warp, const Instruction& instruction, LaneMask lanes, LaneMask taken) = 0;
    /// The access's `word` is now in `row`.
    virtual void loaded(const Access& access, unsigned word, RowId row) = 0;
    /// A call's argument or result, between two offsets in the warp's stacks.
    virtual void passed(const Warp& warp, std::uint64_t to, std::uint64_t from, std::uint64_t bytes) = 0;
};

}  // namespace kgrade::emulator
