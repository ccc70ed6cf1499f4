#pragma once

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// Ends its threads.
Instruction exit_instruction();

}  // namespace kgrade::emulator
