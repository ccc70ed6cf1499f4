// The optimiser may move a faulty access to another line, or remove it and leave only a wrong output. So the smallest
// failing cases run once more on a build without it. That explains a failure, and never makes or clears one.
#pragma once

#include <optional>
#include <vector>

#include "compile/builder.hpp"
#include "judge/device_runs.hpp"

namespace kgrade {

/// `outcomes` are those of `run`, on the emulator. It gives that build, if it made one.
std::optional<Program> name_faults_as_written(std::vector<Outcome>& outcomes, const DeviceRun& run,
                                              const ProgramBuilder& builder);

bool has_bad_access(const std::vector<Finding>& findings);
/// For a program that may have run otherwise the second time: from `plain`, which its unoptimised build showed, this
/// takes only the lines of accesses that are known already.
void move_accesses_as_written(std::vector<Finding>& known, const std::vector<Finding>& plain);

}  // namespace kgrade
