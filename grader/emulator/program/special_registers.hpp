#pragma once

#include "emulator/program/decoder.hpp"

namespace kgrade::emulator {

/// The operand that holds `%tid.x`, `%clock` and their like. Empty for any other name.
std::optional<Operand> special_register(Decoder& decoder, std::string_view name);

}  // namespace kgrade::emulator
