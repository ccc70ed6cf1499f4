// Names the bug from the pattern of the errors. It knows no assignment: it works from the spec's shapes and the oracle.
// A wrong guess sends a student the wrong way, so each diagnosis is said only when the evidence fits it exactly.
#pragma once

#include <span>

#include "analysis/output_diff.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// The patterns that an output's wrong values, or its unwritten elements, fit. Only public cases are evidence.
std::vector<Diagnosis> diagnose(Cause cause, const std::string& output, const std::vector<Outcome>& outcomes,
                                const Assignment& assignment, const Oracle& oracle);

/// A slightly different computation that gives just the values that came out, if there is one.
std::optional<Diagnosis> rival_formula(const OutputDiff& marked, const Assignment& assignment, const Oracle& oracle);

/// What the unwritten parts of one output have in common over several cases.
std::optional<Diagnosis> unwritten_pattern(std::span<const OutputDiff> cases);

}  // namespace kgrade
