#pragma once

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// In units of `Machine::work`.
struct WorkLimits {
    std::uint64_t per_block = 0;  ///< With no block finishing. More counts as endless.
    std::uint64_t total = 0;      ///< The value that `work` may reach.
    std::uint64_t fair_try = 0;   ///< What a launch may do before it is given up as hopeless.
};

/// Runs a launch, the same way every time. Blocks run one after the other, and a warp runs until it has to wait.
/// More blocks become resident, as on a card, only while those that are there wait for them.
/// Throws Halt, SampleEnd or Unsupported.
void run_grid(Grid& grid, const WorkLimits& limits);

}  // namespace kgrade::emulator
