#pragma once

#include <optional>
#include <span>

#include "emulator/instructions/decoder.hpp"

namespace kgrade::emulator {

/// Emits what packs `parts`, lowest first, into one word, and returns that word.
Operand emit_packing(Decoder& decoder, std::span<const ptx::Operand> parts, Type type);
/// Emits what copies a value of `type` from bit `shift` of `word` on, extended as the type asks.
void emit_unpacking(Decoder& decoder, Operand to, Operand word, Type type, unsigned shift);
/// Of an instruction that those two emit: the bit at which its `b` goes in, or from which it takes. Empty for any
/// other.
std::optional<unsigned> shift_of_part(const Instruction& instruction);

}  // namespace kgrade::emulator
