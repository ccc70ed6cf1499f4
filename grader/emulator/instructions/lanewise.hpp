// Instructions in which each lane's result depends on that lane's operands alone. Each has a formula for one lane,
// which is its definition. The commonest also have a vectorised form.
#pragma once

#include <string>
#include <string_view>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

void run_lanewise(Warp& warp, const Instruction& instruction, LaneMask lanes);

/// A name such as "mul.wide.s32".
std::string form_name(std::string_view operation, Type type);
/// Null if there is no form of that name for these kinds of operand on this processor.
Handler vectorised_handler(std::string_view name, const Instruction& instruction);

}  // namespace kgrade::emulator
