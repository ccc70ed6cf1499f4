#include "analysis/speed_outlook.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/estimated_speed.hpp"
#include "analysis/reference_times.hpp"
#include "judge/source_quotes.hpp"
#include "result/score.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

const CaseResult* case_named(const Result& result, const std::string& name) {
    const auto found = std::ranges::find(result.cases, name, &CaseResult::name);
    return found == result.cases.end() ? nullptr : &*found;
}

/// Where the very card has shown an estimate to be far out, its account of the time is not to be trusted either.
void drop_refuted_accounts(Result& result) {
    constexpr double most_factor = 2;
    for (CaseEstimate& one : result.estimate->cases) {
        const CaseResult* ran = case_named(result, one.name);
        if (ran == nullptr || !ran->timing) continue;
        const double factor = one.milliseconds / ran->timing->milliseconds;
        if (factor > most_factor || factor < 1 / most_factor) one.launches.clear();
    }
}

bool is_at_own_shape(const Result& result) {
    return result.speed_obstacle && result.speed_obstacle->reason == SpeedObstacle::Reason::not_a_listed_shape;
}

}  // namespace

void SpeedOutlook::add_to(Result& result, const Submission& submission, const std::vector<Outcome>& outcomes) const {
    if (result.verdict == Verdict::fail) return;
    try {
        result.estimate = estimate_speed(outcomes, card_.description.value());
        if (!result.estimate) {
            result.estimate_withheld =
                result.verdict == Verdict::pass && judge_.assignment().points.speed > 0 && !is_at_own_shape(result);
            return;
        }
        restore_file_names(*result.estimate, submission);
        if (result.card == card_.model) drop_refuted_accounts(result);
        if (!is_at_own_shape(result)) result.estimate->ratio = ratio_of(result);
    } catch (const std::exception&) {
        // The result stands without it.
        throw_if_interrupted();
    }
    apply_spec_to_estimate(result, judge_.assignment());
}

/// `ran` is null for a case that was not run in full.
std::optional<double> SpeedOutlook::reference_time(const CaseResult* ran, const Trial& trial) const {
    const std::vector<Card>& cards = judge_.hardware().cards;
    const bool has_the_card = !cards.empty() && cards.front().name == card_.model;
    if (has_the_card && ran != nullptr && ran->timing && ran->timing->reference_milliseconds > 0)
        return ran->timing->reference_milliseconds;

    std::call_once(references_sought_, [this] { references_ = references_on(card_, judge_); });
    const auto found =
        std::ranges::find(references_, judge_.assignment().describe(trial.info.sizes), &ReferenceOnCard::sizes);
    if (found == references_.end()) return std::nullopt;
    return found->milliseconds;
}

std::optional<double> SpeedOutlook::ratio_of(const Result& result) const {
    const std::vector<CaseEstimate>& cases = result.estimate->cases;
    double logarithms = 0;
    for (const CaseEstimate& one : cases) {
        const auto trial =
            std::ranges::find_if(judge_.trials(), [&](const Trial& each) { return each.info.name == one.name; });
        if (trial == judge_.trials().end()) return std::nullopt;
        const std::optional<double> reference = reference_time(case_named(result, one.name), *trial);
        if (!reference) return std::nullopt;
        logarithms += std::log(*reference / one.milliseconds);
    }
    return std::exp(logarithms / static_cast<double>(cases.size()));
}

void apply_spec_to_estimate(Result& result, const Assignment& assignment) {
    if (!result.estimate || is_at_own_shape(result)) return;
    Estimate& estimate = *result.estimate;
    estimate.ladder = assignment.ladder;
    estimate.speed_points.reset();
    if (estimate.ratio && assignment.points.speed > 0)
        estimate.speed_points = assignment.points.speed * speed_share(assignment.points.curve, *estimate.ratio);
}

}  // namespace kgrade
