// A call's time on a card, from its counts. docs/estimates.md describes the model, and model.hpp lists its parts.
#pragma once

#include <optional>

#include "estimate/card_description.hpp"
#include "estimate/fitted.hpp"
#include "result/estimate.hpp"

namespace kgrade {

struct CallCounts;

/// Half of all estimates are off by less than this share of the time, and nine in ten by less than the second. Both
/// are above what was measured on unseen kernels, which docs/performance.md gives.
constexpr double median_error = 0.12;
constexpr double error_of_nine_in_ten = 0.35;

/// Empty where the card could not run the call, or might run several of its launches at once.
std::optional<double> estimate_milliseconds(const CallCounts& counts, const CardDescription& card,
                                            const Fitted& fitted = {});

/// The same with its limits and savings, and no name. `outputs` is the number of elements in the case's outputs.
std::optional<CaseEstimate> estimate_case(const CallCounts& counts, double outputs, const CardDescription& card);

}  // namespace kgrade
