#pragma once

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// Ends every `cp.async` that `lanes` have started.
void land_all_copies(Warp& warp, LaneMask lanes);

}  // namespace kgrade::emulator
