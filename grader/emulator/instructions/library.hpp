#pragma once

#include <string>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// What stands in for a function that the driver supplies, such as `vprintf`. Throws Unsupported for the others.
Handler library_function(const std::string& name);

}  // namespace kgrade::emulator
