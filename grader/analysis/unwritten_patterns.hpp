#pragma once

#include <optional>
#include <span>

#include "analysis/output_diff.hpp"

namespace kgrade {

/// What the unwritten parts of one output have in common over several cases.
std::optional<Diagnosis> unwritten_pattern(std::span<const OutputDiff> cases);

}  // namespace kgrade
