#pragma once

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// Runs a warp until all its lanes have ended or wait, or it has had its share. Of lanes that have parted, those with
/// the lowest program counter run first. False if nothing in the warp could run.
bool run_turn(Warp& warp);

}  // namespace kgrade::emulator
