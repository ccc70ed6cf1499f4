// Each family decodes the instructions that it knows, and returns false, with nothing taken, for the others.
#pragma once

#include "emulator/program/decoder.hpp"

namespace kgrade::emulator {

bool decode_async_copy(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_barrier(Decoder& decoder);
bool decode_bits(Decoder& decoder);
bool decode_call(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_compare(Decoder& decoder);
bool decode_control(Decoder& decoder);
bool decode_convert(Decoder& decoder);
bool decode_floating(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_load_store(Decoder& decoder);
bool decode_matrix(Decoder& decoder);
bool decode_mbarrier(Decoder& decoder);
bool decode_move(Decoder& decoder);

/// Throws Unsupported unless a family understands the whole statement.
void decode_instruction(Decoder& decoder);

Instruction exit_instruction();
Instruction return_instruction(bool from_kernel);

/// Takes the modifiers for memory order and scope.
Ordering take_ordering(Decoder& decoder, Ordering unstated);

}  // namespace kgrade::emulator
