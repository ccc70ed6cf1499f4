// The counts behind an estimate. They come from calls of their own, so they have no part in any verdict.
#pragma once

#include <vector>

#include "judge/device_runs.hpp"

namespace kgrade {

/// Whether an estimate speaks of this trial: a public one at a shape that the policy would time on a card.
bool is_estimated(const Trial& trial, const RunPolicy& policy);

/// Gives each such trial's outcome its counts, unless a trial has failed or the survey cannot tell. It throws only if
/// kgrade is interrupted.
void add_counts(const DeviceRun& run, std::vector<Outcome>& emulated);

}  // namespace kgrade
