// Names the bug from the pattern of the errors. It knows no assignment: it works from the spec's shapes and the oracle.
// A wrong guess sends a student the wrong way, so each diagnosis is given only when the evidence fits it exactly.
#pragma once

#include <string>
#include <vector>

#include "judge/outcome.hpp"
#include "problem/problem.hpp"
#include "result/diagnosis.hpp"

namespace kgrade {

/// The patterns that an output's wrong values fit or, for `unwritten_elements`, its gaps. Only small public cases are
/// evidence.
std::vector<Diagnosis> diagnose(Cause cause, const Argument& output, const std::vector<Outcome>& outcomes,
                                const Problem& problem);

}  // namespace kgrade
