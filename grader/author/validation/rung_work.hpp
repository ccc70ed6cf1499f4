// The counts that a ladder gives for its examples, which students see beside their own.
#pragma once

#include <optional>

#include "author/validation/remark.hpp"
#include "result/estimate.hpp"

namespace kgrade {

/// A warning with the line to put in, if the rung has no `per_output` or one that is far from `counted`. It goes on
/// from `passed`, the remark that the example would otherwise get.
std::optional<Remark> rung_work_fault(const Remark& passed, const Rung& rung, const WorkPerOutput& counted);

}  // namespace kgrade
