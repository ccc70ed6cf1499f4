#include "analysis/speed_guide.hpp"

#include <algorithm>
#include <cmath>

#include "result/score.hpp"

namespace kgrade {
namespace {

/// Empty where the reference was not timed. A small card's shrunken shape, or a dataset that shares a case's name, is
/// not what the reference ran.
std::optional<double> reference_time_for(const CaseResult& one, const Assignment& assignment, const SpeedGuide& guide) {
    const bool as_listed = std::any_of(assignment.cases.begin(), assignment.cases.end(), [&](const Case& listed) {
        return listed.name == one.name && assignment.describe(listed.sizes) == one.sizes;
    });
    if (!as_listed) return std::nullopt;
    for (const CaseTime& time : guide.reference_times) {
        if (time.case_name == one.name && time.milliseconds > 0) return time.milliseconds;
    }
    return std::nullopt;
}

/// The geometric mean of the recorded times over the result's. Empty unless each of them has its match.
std::optional<double> ratio_to_recorded(const Result& result, const Assignment& assignment, const SpeedGuide& guide) {
    double logarithms = 0;
    std::size_t compared = 0;
    for (const CaseResult& one : result.cases) {
        const std::optional<double> reference = reference_time_for(one, assignment, guide);
        if (!one.timing || !reference) continue;
        logarithms += std::log(*reference / one.timing->milliseconds);
        ++compared;
    }
    if (compared == 0 || compared != guide.reference_times.size()) return std::nullopt;
    return std::exp(logarithms / static_cast<double>(compared));
}

bool has_peak_rates(const Card& card) { return card.peak_flops > 0 && card.peak_bytes_per_second > 0; }

/// The least time that the card's peak rates allow for this work, over the time that it took.
double share_of_ceiling(const Card& card, const Timing& work, double milliseconds) {
    if (!has_peak_rates(card)) return 0;
    const double least_seconds = std::max(work.flops / card.peak_flops, work.bytes / card.peak_bytes_per_second);
    return 1000 * least_seconds / milliseconds;
}

CeilingShare ceiling_of(const std::string& case_name, const Timing& time, const Card& card) {
    CeilingShare ceiling{.case_name = case_name,
                         .rate = Rate::bytes,
                         .ceiling_per_second = card.peak_bytes_per_second,
                         .share = share_of_ceiling(card, time, time.milliseconds)};
    if (time.flops * card.peak_bytes_per_second > time.bytes * card.peak_flops) {
        ceiling.rate = Rate::flops;
        ceiling.ceiling_per_second = card.peak_flops;
    }
    return ceiling;
}

std::vector<CeilingShare> ceilings_on(const Card& card, const Result& result, const Assignment& assignment,
                                      const SpeedGuide& guide, const Card& grading_card) {
    std::vector<CeilingShare> ceilings;
    if (!has_peak_rates(card)) return ceilings;
    for (const CaseResult& one : result.cases) {
        if (!one.timing) continue;
        CeilingShare& ceiling = ceilings.emplace_back(ceiling_of(one.name, *one.timing, card));
        if (const std::optional<double> reference = reference_time_for(one, assignment, guide)) {
            ceiling.reference_share = share_of_ceiling(grading_card, *one.timing, *reference);
        }
    }
    return ceilings;
}

/// A quarter, a half, three quarters and all of the speed points that can be had.
std::vector<SpeedTarget> speed_targets(const Points& points) {
    std::vector<SpeedTarget> targets;
    if (points.curve.empty()) return targets;
    for (const double part : {0.25, 0.5, 0.75, 1.0}) {
        const double share = part * points.curve.back().share;
        const double ratio = ratio_for_share(points.curve, share).value_or(0);
        if (ratio > 0) targets.push_back({share * points.speed, ratio});
    }
    return targets;
}

}  // namespace

SpeedGuide full_speed_guide(const Assignment& assignment, const SpeedRecord& record) {
    SpeedGuide guide{.grading_card = record.card.name,
                     .targets = speed_targets(assignment.points),
                     .speed_points = assignment.points.speed};
    for (const ReferenceTime& time : record.times) {
        if (time.assignment == assignment.name) guide.reference_times.push_back({time.case_name, time.milliseconds});
    }
    return guide;
}

void add_speed_guide(Result& result, const Assignment& assignment, const SpeedRecord& record,
                     const std::optional<Card>& card) {
    if (result.verdict != Verdict::pass) return;
    SpeedGuide guide = full_speed_guide(assignment, record);
    const std::optional<double> ratio = ratio_to_recorded(result, assignment, guide);
    if (!card) {
        if (guide.reference_times.empty() || guide.targets.empty()) return;
        guide.targets = {guide.targets.back()};
    } else if (ratio && card->name == record.card.name) {
        guide.likely_points = guide.speed_points * speed_share(assignment.points.curve, *ratio);
        std::erase_if(guide.targets, [&](const SpeedTarget& target) { return target.ratio <= *ratio; });
    } else {
        guide.targets.clear();
        guide.ceilings = ceilings_on(*card, result, assignment, guide, record.card);
    }
    result.speed_guide = std::move(guide);
}

}  // namespace kgrade
