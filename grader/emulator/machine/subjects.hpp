// The machine's threads and memory as the subjects of findings. Findings are rare, so these are `cold`.
#pragma once

#include "emulator/machine/observer.hpp"
#include "emulator/machine/warp.hpp"
#include "result/finding.hpp"

namespace kgrade::emulator {

[[gnu::cold]] KernelLaunch launch_of(const Grid& grid);
Actor actor_of(const Warp& warp, unsigned lane);
Action action_of(AccessKind kind);

/// About the lane's thread, at the instruction's line.
[[gnu::cold]] Finding finding_at(Cause cause, const Warp& warp, const Instruction& instruction, unsigned lane);
/// Ends the call with such a finding.
[[noreturn, gnu::cold]] void halt_at(Cause cause, const Warp& warp, const Instruction& instruction, unsigned lane,
                                     Evidence evidence = {});

/// The bytes of the widest element that the access shows its array to have, where the array's type is unknown.
unsigned widest_element(const Request& request);
/// Adds the storage and the element that an access of `bytes` touches. The offset may be out of bounds.
[[gnu::cold]] void add_element(Subject& subject, const Region& region, std::int64_t offset, unsigned bytes,
                               unsigned widest = word_bytes);

}  // namespace kgrade::emulator
