// Each family decodes the instructions that it knows, and returns false, with nothing taken, for the others.
#pragma once

#include "emulator/instructions/decoder.hpp"

namespace kgrade::emulator {

// A statement is decoded once and may run a billion times. `cold` spares the compiler the effort of making these fast.
[[gnu::cold]] bool decode_async_copy(Decoder& decoder);
[[gnu::cold]] bool decode_atomic(Decoder& decoder);
[[gnu::cold]] bool decode_barrier(Decoder& decoder);
[[gnu::cold]] bool decode_bits(Decoder& decoder);
[[gnu::cold]] bool decode_call(Decoder& decoder);
[[gnu::cold]] bool decode_collective(Decoder& decoder);
[[gnu::cold]] bool decode_compare(Decoder& decoder);
[[gnu::cold]] bool decode_control(Decoder& decoder);
[[gnu::cold]] bool decode_convert(Decoder& decoder);
[[gnu::cold]] bool decode_floating(Decoder& decoder);
[[gnu::cold]] bool decode_integer(Decoder& decoder);
[[gnu::cold]] bool decode_load_store(Decoder& decoder);
[[gnu::cold]] bool decode_matrix(Decoder& decoder);
[[gnu::cold]] bool decode_mbarrier(Decoder& decoder);
[[gnu::cold]] bool decode_move(Decoder& decoder);
[[gnu::cold]] bool decode_packed(Decoder& decoder);

/// Throws Unsupported unless a family understands all of the statement.
void decode_instruction(Decoder& decoder);

}  // namespace kgrade::emulator
