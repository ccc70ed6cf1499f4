// Names the bug from the pattern of the errors. It knows no assignment: it works from the spec's shapes and the oracle.
// A wrong guess sends a student the wrong way, so each diagnosis is said only when the evidence fits it exactly.
#pragma once

#include <span>

#include "analysis/output_diff.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// Gives the findings about outputs their advice and their error map. Only public cases are evidence.
void diagnose(std::vector<Outcome>& outcomes, const Assignment& assignment, const Oracle& oracle);

/// A slightly different computation that gives just the values that came out, if there is one.
std::string rival_formula(const OutputDiff& marked, const Assignment& assignment, const Oracle& oracle);

/// What the unwritten parts of one output have in common over several cases.
std::string explain_gaps(std::span<const OutputDiff> cases);

}  // namespace kgrade
