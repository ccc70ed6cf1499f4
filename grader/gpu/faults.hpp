#pragma once

#include <string>

#include "gpu/driver.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// What the driver's error says about the student's kernel. Throws a MachineError for one that a kernel cannot cause.
Finding finding_for(CUresult fault);

}  // namespace kgrade
