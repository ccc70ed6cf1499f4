#pragma once

#include <memory>

#include "device/device.hpp"
#include "emulator/machine/memory.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

/// Parses the PTX, gives its variables their memory and first values, and maps its locations to the student's lines.
[[gnu::cold]] std::unique_ptr<Module> load_module(const DeviceCode& code, Memory& memory);

[[gnu::cold]] void initialise_variables(const Module& module, Memory& memory);

}  // namespace kgrade::emulator
