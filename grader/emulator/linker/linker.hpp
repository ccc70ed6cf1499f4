#pragma once

#include <string>

#include "emulator/program/program.hpp"

namespace kgrade::emulator {

/// Decodes a kernel and all that it can call. Throws Unsupported when none of it can run; a statement that is beyond
/// the emulator gets a stand-in.
[[gnu::cold]] Program link(const Module& module, const std::string& kernel);

}  // namespace kgrade::emulator
