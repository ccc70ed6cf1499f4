// What takes the place of an instruction that the emulator lacks.
#pragma once

#include "emulator/program/linker.hpp"

namespace kgrade::emulator {

/// Reports `Program::gaps[gap]` when it is executed. An instruction that can only change registers makes them
/// unknowable and lets the kernel go on, so that it cannot be used to hide a fault. Any other ends the call.
Instruction stand_in_for(Linker& linker, const ptx::Statement& statement, std::size_t gap);

Finding unsupported_finding(const Unsupported& gap);

}  // namespace kgrade::emulator
