// A program cut down to what decides its branches and addresses. Its other instructions stay in place and do nothing,
// and its other accesses are announced but touch no memory. So most kernels run many times faster, and make no pages.
#pragma once

#include <optional>

#include "emulator/assembler/dataflow.hpp"

namespace kgrade::emulator {

/// What takes the place of three kinds of instruction.
struct SkeletonHandlers {
    Handler end_round;      ///< A branch that closes a loop.
    Handler take_tickets;   ///< An atomic addition by which a kernel's blocks share out their work.
    Handler settle_choice;  ///< A comparison that decides only between two short stretches of arithmetic.
};

/// Empty if the program's course depends on the order in which blocks run, or it has an instruction that the emulator
/// lacks.
std::optional<Program> skeleton_of(const Dataflow& flow, SkeletonHandlers handlers);

}  // namespace kgrade::emulator
