#pragma once

#include <vector>

#include "judge/outcome.hpp"

namespace kgrade {

/// Gathers outcomes into the result: one entry for each case, each finding once with the cases that show it, the checks
/// that ran, and the profile of the largest shape. Findings must already have their lines.
void gather_outcomes(Result& result, const Assignment& assignment, std::vector<Outcome> outcomes);

}  // namespace kgrade
