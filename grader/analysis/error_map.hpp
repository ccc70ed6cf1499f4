#pragma once

#include <optional>

#include "analysis/output_diff.hpp"
#include "result/diagnosis.hpp"

namespace kgrade {

/// Empty for a single element, of which the finding says all.
std::optional<ErrorMap> error_map(const OutputDiff& diff, const Argument& output);

}  // namespace kgrade
