#pragma once

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

bool is_shuffle(const Instruction& instruction);

/// For a warp in which nothing can run: lets lanes that wait at shuffles, votes or `__syncwarp` go on. False if
/// there are none, or if the lanes that they wait for may yet come.
bool settle_collectives(Warp& warp);

}  // namespace kgrade::emulator
