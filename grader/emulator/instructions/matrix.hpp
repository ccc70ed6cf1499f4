#pragma once

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// `mma` or `wmma.mma`. Moving fragments about uses no tensor core.
bool is_matrix_product(const Instruction& instruction);

}  // namespace kgrade::emulator
