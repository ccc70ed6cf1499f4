#pragma once

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// Whether an instruction whose access is an update works on a barrier, and is no atomic.
bool is_mbarrier(const Instruction& instruction);

}  // namespace kgrade::emulator
