#pragma once

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// A flag in the `mode` of a barrier that all threads must reach at the same instruction, as with `__syncthreads`.
constexpr std::uint8_t aligned_barrier = 0x80;

bool is_mbarrier(const Instruction& instruction);

/// Opens whichever barriers are complete, now that lanes of `warp` have arrived or exited.
void settle_barriers(Warp& warp);

}  // namespace kgrade::emulator
