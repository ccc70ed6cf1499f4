#pragma once

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// Of a barrier instruction: whether all threads must reach this very one, as with `__syncthreads`.
bool is_aligned_barrier(const Instruction& instruction);

/// Opens whichever barriers are complete, now that lanes of `warp` have arrived or exited.
void settle_barriers(Warp& warp);

}  // namespace kgrade::emulator
