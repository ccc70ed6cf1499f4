#pragma once

namespace kgrade {

/// Throws a MachineError when the machine is short of disk or memory. Called before a student is blamed for a
/// crash, a time-out or a failed build.
void require_healthy_machine();

}  // namespace kgrade
