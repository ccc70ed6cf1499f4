#pragma once

#include <optional>

#include "analysis/output_diff.hpp"
#include "problem/problem.hpp"

namespace kgrade {

/// A slightly different computation that gives just the values that came out, if there is one.
std::optional<Diagnosis> rival_formula(const OutputDiff& diff, const Problem& problem);

}  // namespace kgrade
