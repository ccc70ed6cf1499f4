// The one mistake that no single element's story shows: two sizes that have changed places, so that every index is
// wrong at once. It is named only where the oracle, given the sizes the other way round, makes just the same values.
#pragma once

#include <vector>

#include "judge/outcome.hpp"
#include "problem/problem.hpp"
#include "result/diagnosis.hpp"

namespace kgrade {

/// At most one. Only small public cases are evidence.
std::vector<Diagnosis> diagnose(Cause cause, const Argument& output, const std::vector<Outcome>& outcomes,
                                const Problem& problem);

}  // namespace kgrade
