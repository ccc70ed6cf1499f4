#pragma once

#include <vector>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// Rearranges one function so that every branch goes forward, except one at the very end of each loop. Compilers put
/// rare paths last and loop tails first, and lanes that parted there would otherwise meet late or never.
/// The last instruction must not fall through.
[[gnu::cold]] std::vector<Instruction> order_blocks(std::vector<Instruction> code);

}  // namespace kgrade::emulator
