#pragma once

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

bool is_shuffle(const Instruction& instruction);

}  // namespace kgrade::emulator
