// The model's word on a submission's outcomes.
#pragma once

#include <optional>
#include <vector>

#include "estimate/card_description.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// Empty if the outcome has no counts, or the card could not run its launches.
std::optional<CaseEstimate> estimate_of(const Outcome& outcome, const CardDescription& card);

/// With no ratio. Empty unless every public timed case has an estimate.
std::optional<Estimate> estimate_speed(const std::vector<Outcome>& outcomes, const CardDescription& card);

}  // namespace kgrade
