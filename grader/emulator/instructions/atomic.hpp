#pragma once

#include <cstdint>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// The `detail` of an atomic instruction.
enum class AtomicOperation : std::uint8_t {
    add,
    min,
    max,
    increment,
    decrement,
    bit_and,
    bit_or,
    bit_xor,
    exchange,
    compare_and_swap,
};

bool is_atomic_update(const Instruction& instruction);

}  // namespace kgrade::emulator
