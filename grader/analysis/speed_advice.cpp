#include "analysis/speed_advice.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {
namespace {

/// Less is not worth a student's time, and is within the model's error.
constexpr double least_gain = 0.05;
/// Beside a larger gain, the model's smaller ones are often that same one, seen from another side.
constexpr double least_further_gain = 0.1;

Bottleneck bottleneck_of(const CaseEstimate& one) {
    Bottleneck found{.case_name = one.name, .limit = one.limit};
    double milliseconds = 0;
    double of_line = 0;
    for (const LaunchEstimate& launch : one.launches) {
        const auto time = std::ranges::find(launch.limits, one.limit, &LimitTime::limit);
        if (time == launch.limits.end()) continue;
        milliseconds += time->milliseconds;
        if (time->lines.empty() || time->lines[0].share * time->milliseconds <= of_line) continue;
        of_line = time->lines[0].share * time->milliseconds;
        found.line = time->lines[0];
    }
    found.share = std::min(1.0, ratio_or_zero(milliseconds, one.milliseconds));
    if (found.line) found.line->share = of_line / milliseconds;
    return found;
}

/// Leaves the counts and the rung to be added.
SpeedAdvice advice_on(Waste waste, const Estimate& estimate) {
    constexpr double most_gain = 0.999;
    SpeedAdvice advice{.waste = waste};
    double largest_share = 0;
    double time_left = 1;
    std::vector<std::string> gaining_cases;
    for (const CaseEstimate& one : estimate.cases) {
        double saved = 0;
        for (const LaunchEstimate& launch : one.launches) {
            const auto saving = std::ranges::find(launch.savings, waste, &Saving::waste);
            if (saving == launch.savings.end()) continue;
            const double share = ratio_or_zero(saving->milliseconds, one.milliseconds);
            saved += share;
            if (share <= largest_share) continue;
            largest_share = share;
            advice.launch = launch;
            advice.where = saving->lines.empty() ? SourceLine{} : saving->lines[0].where;
        }
        if (saved >= least_gain) gaining_cases.push_back(one.name);
        time_left *= 1 - std::min(saved, most_gain);
    }
    advice.gain = 1 - std::pow(time_left, 1.0 / static_cast<double>(estimate.cases.size()));
    if (estimate.cases.size() > 1 && gaining_cases.size() == 1) advice.case_name = gaining_cases[0];
    return advice;
}

void add_counts(SpeedAdvice& advice, const std::vector<KernelProfile>& profiles) {
    for (const KernelProfile& kernel : profiles) {
        if (kernel.kernel != advice.launch.kernel || kernel.block != advice.launch.block) continue;
        advice.kernel = kernel;
        const auto line = std::ranges::find(kernel.lines, advice.where, &LineCounts::where);
        if (line != kernel.lines.end()) advice.line = LineCosts(*line);
        if (kernel.grid == advice.launch.grid) return;
    }
}

void merge_scattered_accesses(std::vector<SpeedAdvice>& all) {
    const auto loads = std::ranges::find(all, Waste::scattered_loads, &SpeedAdvice::waste);
    const auto stores = std::ranges::find(all, Waste::scattered_stores, &SpeedAdvice::waste);
    if (loads == all.end() || stores == all.end() || loads->launch.kernel != stores->launch.kernel) return;
    loads->stores_too = true;
    loads->gain = std::max(loads->gain, stores->gain);
    all.erase(stores);
}

bool mends(const Rung& rung, Waste waste) { return std::ranges::count(rung.removes, waste) > 0; }

/// A step that is meant to save loads is no news to a kernel that makes as few already. Nor is staging data in shared
/// memory, to one that reads mostly from there.
bool is_news(const Rung& rung, Waste waste, const WorkPerOutput& own) {
    constexpr double most_share = 0.8;
    if (mends(rung, Waste::repeated_loads) && own.shared_loads > own.global_loads) return false;
    if (!rung.per_output) return true;
    const RungWork& theirs = *rung.per_output;
    if (waste == Waste::repeated_loads) return theirs.global_loads <= most_share * own.global_loads;
    if (waste != Waste::operand_loads) return true;
    // Neighbouring shared loads are merged, so the very same tile of outputs can take a third fewer from there.
    constexpr double most_share_if_merged = 0.6;
    const bool may_only_merge = theirs.shared_loads > theirs.global_loads && !mends(rung, Waste::repeated_loads);
    const double most = may_only_merge ? most_share_if_merged : most_share;
    return theirs.global_loads + theirs.shared_loads <= most * (own.global_loads + own.shared_loads);
}

std::optional<Rung> rung_that_mends(Waste waste, const Result& result) {
    const std::optional<double> ratio = best_known_ratio(result);
    if (!ratio) return std::nullopt;
    for (const Rung& rung : result.estimate->ladder) {
        if (!is_above(rung, *ratio) || !mends(rung, waste)) continue;
        if (is_news(rung, waste, result.estimate->cases.front().per_output)) return rung;
    }
    return std::nullopt;
}

}  // namespace

std::vector<Bottleneck> bottlenecks(const Estimate& estimate) {
    std::vector<Bottleneck> all;
    for (const CaseEstimate& one : estimate.cases) {
        if (!one.launches.empty()) all.push_back(bottleneck_of(one));
    }
    return all;
}

std::vector<SpeedAdvice> speed_advice(const Result& result) {
    if (!result.estimate || result.estimate->cases.empty()) return {};
    std::vector<SpeedAdvice> all;
    for (std::size_t number = 0; number < stored_names(Waste{}).size(); ++number) {
        SpeedAdvice advice = advice_on(static_cast<Waste>(number), *result.estimate);
        if (advice.gain < least_gain) continue;
        add_counts(advice, result.profiles);
        all.push_back(std::move(advice));
    }
    merge_scattered_accesses(all);
    std::ranges::stable_sort(all, std::greater{}, &SpeedAdvice::gain);
    if (all.empty()) return all;
    const auto is_slight = [](const SpeedAdvice& one) { return one.gain < least_further_gain; };
    all.erase(std::find_if(all.begin() + 1, all.end(), is_slight), all.end());
    all.front().rung = rung_that_mends(all.front().waste, result);
    return all;
}

std::optional<double> best_known_ratio(const Result& result) {
    if (result.ratio && !result.speed_obstacle) return result.ratio;
    return result.estimate ? result.estimate->ratio : std::nullopt;
}

bool is_above(const Rung& rung, double ratio) { return rung.ratio > (1 + least_gain) * ratio; }

}  // namespace kgrade
