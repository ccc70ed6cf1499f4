// What takes the place of an instruction that the emulator lacks.
#pragma once

#include "emulator/instructions/program_builder.hpp"

namespace kgrade::emulator {

/// Reports the gap when it is executed. An instruction that can only change registers makes them unknowable and lets
/// the kernel go on, so that it cannot be used to hide a fault. Any other ends the call.
[[gnu::cold]] Instruction stand_in_for(ProgramBuilder& builder, const ptx::Statement& statement, Unsupported gap);

}  // namespace kgrade::emulator
