// From what a card shows of a submission's faults to findings.
#pragma once

#include <optional>
#include <span>

#include "gpu/driver.hpp"
#include "gpu/instruments.hpp"
#include "gpu/memory.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// For operations that were waited for together, and ended in `fault`. CUDA_ERROR_NOT_READY is the time limit. Throws
/// a MachineError for an error that a kernel cannot cause.
Finding finding_for(CUresult fault, std::span<const Operation> operations, double limit_seconds);

/// Looks for writes beside an output. It poisons them again, or the next call, which may be the reference's, would be
/// blamed too.
std::optional<Finding> check_margins(const Mapping& output, Instruments& instruments);

}  // namespace kgrade
