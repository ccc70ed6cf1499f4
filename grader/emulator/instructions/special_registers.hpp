#pragma once

#include <string_view>

#include "emulator/instructions/decoder.hpp"

namespace kgrade::emulator {

/// The operand that holds `%tid.x`, `%clock` and their like. Absent for any other name.
Operand special_register(Decoder& decoder, std::string_view name);

}  // namespace kgrade::emulator
