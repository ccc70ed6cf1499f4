#pragma once

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

bool is_shuffle(const Instruction& instruction);
/// The lane whose value this one gets.
unsigned lane_shuffled_to(const Warp& warp, const Instruction& shuffle, unsigned lane);

}  // namespace kgrade::emulator
