// Kernels that never finish.
#pragma once

#include "emulator/machine/grid.hpp"
#include "result/finding.hpp"

namespace kgrade::emulator {

/// After a turn that left some of the warp's lanes in a loop. Sets `watch.stuck` once the warp has come back to the
/// very same state with no progress anywhere, and throws Halt if it is not even polling memory.
void watch_for_cycle(Warp& warp);

/// Throws Halt. The cause is one of:
/// - `endless_loop`: the warp came back to the very same state.
/// - `waits_for_nobody`: it polls memory, and so does every other warp that could write it.
/// - `waits_for_unstarted_blocks`: the same, while more blocks wait for room on the card.
/// - `instruction_limit`: its block has run far longer than any honest one.
[[noreturn, gnu::cold]] void report_endless(const Warp& warp, Cause cause);

/// Throws Halt. Every live thread of the block waits at a barrier that cannot open.
[[noreturn, gnu::cold]] void report_deadlock(const Block& block);

}  // namespace kgrade::emulator
