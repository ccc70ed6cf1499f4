#pragma once

#include <memory>

#include "emulator/machine/follower.hpp"
#include "emulator/machine/machine.hpp"

namespace kgrade::emulator {

/// Follows every value through one call, and gives the observations their `trace`. It ends a call that is too long to
/// follow in a moment, which then has none.
std::unique_ptr<Follower> follow_values(Machine& machine);

}  // namespace kgrade::emulator
