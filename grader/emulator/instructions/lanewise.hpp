// Instructions in which each lane's result depends on that lane's operands alone. Each has a formula for one lane,
// which is its definition. The commonest also have a vectorised form.
#pragma once

#include <string>
#include <string_view>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// Applies the formula to one lane after another.
void run_lanewise(Warp& warp, const Instruction& instruction, LaneMask lanes);

/// A name such as "mul.wide.s32".
[[gnu::cold]] std::string form_name(std::string_view operation, Type type);
/// The vectorised form of that name, if there is one for these kinds of operand on this processor; else `run_lanewise`.
Handler lanewise_handler(std::string_view name, const Instruction& instruction);

/// The formula for addresses.
inline Bits wrapping_sum(const Instruction&, Values v) { return v.a + v.b; }

}  // namespace kgrade::emulator
