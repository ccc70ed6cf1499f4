#include "author/speed_guide.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "result/score.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Target {
    double points = 0;
    double ratio = 0;
};

std::vector<Target> targets_of(const Points& points) {
    std::vector<Target> targets;
    for (const double part : {0.25, 0.5, 0.75, 1.0}) {
        const double share = points.curve.empty() ? 0 : part * points.curve.back().share;
        if (const auto ratio = ratio_for_share(points.curve, share); ratio && *ratio > 0)
            targets.push_back({share * points.speed, *ratio});
    }
    return targets;
}

std::vector<ReferenceTime> times_of(const Assignment& assignment, const SpeedRecord& record) {
    std::vector<ReferenceTime> times = record.times;
    std::erase_if(times, [&](const ReferenceTime& time) { return time.assignment != assignment.name; });
    return times;
}

/// "3.8 ms", or "0.36 ms in tall and 0.37 ms in square".
std::string times_text(const std::vector<ReferenceTime>& times, double ratio) {
    std::vector<std::string> parts;
    parts.reserve(times.size());
    for (const ReferenceTime& time : times)
        parts.push_back(
            fmt::format("{:.4g} ms{}", time.milliseconds / ratio, times.size() == 1 ? "" : " in " + time.case_name));
    return join(parts, " and ");
}

/// Of the least time that the card's peak rates allow for this work.
double share_of_ceiling(const Card& card, const Timing& work, double milliseconds) {
    if (card.peak_flops <= 0 || card.peak_bytes_per_second <= 0) return 0;
    return 1e3 * std::max(work.flops / card.peak_flops, work.bytes / card.peak_bytes_per_second) / milliseconds;
}

std::string ceiling_notice(const CaseResult& one, const Card& card, const Card& grading_card,
                           double reference_milliseconds) {
    const Timing& time = *one.timing;
    const bool by_flops = time.flops * card.peak_bytes_per_second > time.bytes * card.peak_flops;
    std::string notice = fmt::format("As a guide only: {} reaches {:.0f}% of this card's ceiling of {:.0f} {}.",
                                     one.name, 100 * share_of_ceiling(card, time, time.milliseconds),
                                     (by_flops ? card.peak_flops : card.peak_bytes_per_second) / 1e9,
                                     by_flops ? "GFLOP/s in float32" : "GB/s");
    if (reference_milliseconds == 0) return notice;
    return notice + fmt::format(" Speed is graded on the {}, where the reference reaches {:.0f}% of the ceiling.",
                                grading_card.name, 100 * share_of_ceiling(grading_card, time, reference_milliseconds));
}

void add_notice(Result& result, std::string text) { result.notices.push_back({.text = std::move(text)}); }

void add_estimate(Result& result, const Assignment& assignment, const std::vector<ReferenceTime>& times, double ratio) {
    const Points& points = assignment.points;
    std::string notice = fmt::format(
        "As a guide only: this is the grading card's model, on which the reference took {}. Your time would earn about "
        "{:.1f} of the {:g} speed points.",
        times_text(times, 1), std::floor(10 * points.speed * speed_share(points.curve, ratio)) / 10, points.speed);
    std::vector<std::string> needs;
    for (const Target& target : targets_of(points)) {
        if (target.ratio > ratio)
            needs.push_back(fmt::format("{:g} points need {}", target.points, times_text(times, target.ratio)));
    }
    add_notice(result, needs.empty() ? notice : fmt::format("{} {}.", notice, join(needs, "; ")));
    const auto step = std::find_if(assignment.ladder.begin(), assignment.ladder.end(),
                                   [&](const Rung& rung) { return rung.ratio > 1.05 * ratio; });
    if (!needs.empty() && step != assignment.ladder.end() && result.next_step.empty()) result.next_step = step->idea;
}

}  // namespace

std::optional<double> ratio_for_share(const std::vector<CurvePoint>& curve, double share) {
    CurvePoint before;
    if (share <= 0) return 0;
    for (const CurvePoint& point : curve) {
        if (share <= point.share)
            return before.ratio + (point.ratio - before.ratio) * (share - before.share) / (point.share - before.share);
        before = point;
    }
    return std::nullopt;
}

std::string speed_section(const Assignment& assignment, const SpeedRecord& record) {
    if (assignment.points.speed == 0) return {};
    const std::vector<ReferenceTime> times = times_of(assignment, record);
    std::string text = "\n## The time that each score needs\n\n";
    if (!times.empty())
        text += fmt::format("Speed is graded on the {}, where the reference takes {}.\n\n", record.card.name,
                            times_text(times, 1));
    text += "| speed points | your time, at most |\n|---|---|\n";
    for (const Target& target : targets_of(assignment.points)) {
        text += fmt::format("| {:g} | {} |\n", target.points,
                            times.empty() ? fmt::format("{:.3g} times the reference's", 1 / target.ratio)
                                          : times_text(times, target.ratio));
    }
    return text + (times.size() > 1 ? "\nThe geometric mean counts, so one shape can make up for another.\n" : "");
}

void add_speed_guide(Result& result, const Assignment& assignment, const SpeedRecord& record,
                     const std::optional<Card>& card) {
    if (result.verdict != Verdict::pass) return;
    const std::vector<ReferenceTime> times = times_of(assignment, record);
    if (!card) {
        const std::vector<Target> targets = targets_of(assignment.points);
        if (times.empty() || targets.empty()) return;
        add_notice(result,
                   fmt::format("Speed is graded on the {}, where the reference takes {}, and {:g} points need {}.",
                               record.card.name, times_text(times, 1), targets.back().points,
                               times_text(times, targets.back().ratio)));
        return;
    }
    std::vector<std::string> ceilings;
    double logarithms = 0;
    std::size_t compared = 0;
    for (const CaseResult& one : result.cases) {
        if (!one.timing) continue;
        // A small card's shrunken shape, or a dataset that shares a case's name, is not what the reference ran.
        const bool as_listed = std::any_of(assignment.cases.begin(), assignment.cases.end(), [&](const Case& listed) {
            return listed.name == one.name && assignment.describe(listed.sizes) == one.sizes;
        });
        const double reference = as_listed ? record.milliseconds(assignment.name, one.name) : 0;
        if (card->peak_flops > 0 && card->peak_bytes_per_second > 0)
            ceilings.push_back(ceiling_notice(one, *card, record.card, reference));
        if (reference == 0) continue;
        logarithms += std::log(reference / one.timing->milliseconds);
        ++compared;
    }
    if (card->name == record.card.name && compared > 0 && compared == times.size())
        return add_estimate(result, assignment, times, std::exp(logarithms / static_cast<double>(compared)));
    for (const std::string& notice : ceilings) add_notice(result, notice);
}

}  // namespace kgrade
