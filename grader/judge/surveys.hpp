// The counts behind an estimate. They come from calls of their own, so they have no part in any verdict.
#pragma once

#include <vector>

#include "estimate/card_description.hpp"
#include "judge/device_runs.hpp"

namespace kgrade {

/// Gives counts to the outcome of each public trial that a card would time, unless a trial has failed or the survey
/// cannot tell. It throws only if kgrade is interrupted.
void add_counts(const DeviceRun& run, const ProgramBuilder& builder, const CardDescription& card,
                std::vector<Outcome>& emulated);

}  // namespace kgrade
