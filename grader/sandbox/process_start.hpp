#pragma once

#include <sys/types.h>

#include <vector>

#include "sandbox/child.hpp"

namespace kgrade {

/// Forks, puts the command's confinement in force, and runs its program. Child owns what this starts. Throws a
/// MachineError that names the step that failed. `held` gets what must stay open while the process runs.
pid_t start_process(const Command& command, int output, std::vector<Descriptor>& held);

/// Waits for one of our own children to end.
Ending reap(pid_t process);

}  // namespace kgrade
