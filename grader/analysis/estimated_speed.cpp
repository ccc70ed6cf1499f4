#include "analysis/estimated_speed.hpp"

#include <algorithm>

#include "estimate/estimate.hpp"

namespace kgrade {

std::optional<CaseEstimate> estimate_of(const Outcome& outcome, const CardDescription& card) {
    if (!outcome.counts) return std::nullopt;
    double outputs = 0;
    for (const Expectation& output : outcome.trial->outputs)
        outputs += static_cast<double>(element_count(output.shape));
    std::optional<CaseEstimate> estimate = estimate_case(*outcome.counts, outputs, card);
    if (estimate) estimate->name = outcome.trial->info.name;
    return estimate;
}

std::optional<Estimate> estimate_speed(const std::vector<Outcome>& outcomes, const CardDescription& card) {
    Estimate estimate{.card = card.name};
    for (const Outcome& outcome : outcomes) {
        if (std::optional<CaseEstimate> one = estimate_of(outcome, card)) estimate.cases.push_back(std::move(*one));
    }
    const auto is_left_out = [&](const Outcome& outcome) {
        const Case& info = outcome.trial->info;
        return info.scale == Scale::timed && !info.hidden &&
               std::ranges::find(estimate.cases, info.name, &CaseEstimate::name) == estimate.cases.end();
    };
    if (estimate.cases.empty() || std::ranges::any_of(outcomes, is_left_out)) return std::nullopt;
    return estimate;
}

}  // namespace kgrade
