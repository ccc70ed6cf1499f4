#include "report/words/speed_guide.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/speed_guide.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The times of a kernel with this ratio to the reference: "3.8 ms", or "0.36 ms in tall and 0.37 ms in square".
std::string times_at(const SpeedGuide& guide, double ratio) {
    std::vector<std::string> parts;
    for (const CaseTime& time : guide.reference_times) {
        parts.push_back(fmt::format("{:.4g} ms", time.milliseconds / ratio));
        if (guide.reference_times.size() > 1) parts.back() += " in " + time.case_name;
    }
    return join(parts, " and ");
}

std::string what_targets_need(const SpeedGuide& guide) {
    std::vector<std::string> needs;
    needs.reserve(guide.targets.size());
    for (const SpeedTarget& target : guide.targets) {
        needs.push_back(fmt::format("{:g} points need {}", target.points, times_at(guide, target.ratio)));
    }
    return join(needs, "; ");
}

std::string likely_points_notice(const SpeedGuide& guide, double points) {
    std::string notice = fmt::format(
        "As a guide only: this is the grading card's model, on which the reference took {}. Your time would earn about "
        "{:.1f} of the {:g} speed points.",
        times_at(guide, 1), std::floor(10 * points) / 10, guide.speed_points);
    if (!guide.targets.empty()) notice += fmt::format(" {}.", what_targets_need(guide));
    return notice;
}

std::string ceiling_notice(const SpeedGuide& guide, const CeilingShare& ceiling) {
    std::string notice = fmt::format("As a guide only: {} reaches {:.0f}% of this card's ceiling of {:.0f} {}.",
                                     ceiling.case_name, 100 * ceiling.share, ceiling.ceiling_per_second / 1e9,
                                     ceiling.rate == Rate::flops ? "GFLOP/s in float32" : "GB/s");
    if (ceiling.reference_share) {
        notice += fmt::format(" Speed is graded on the {}, where the reference reaches {:.0f}% of the ceiling.",
                              guide.grading_card, 100 * *ceiling.reference_share);
    }
    return notice;
}

}  // namespace

std::vector<std::string> guide_notices(const SpeedGuide& guide) {
    if (guide.likely_points) return {likely_points_notice(guide, *guide.likely_points)};
    if (!guide.targets.empty()) {
        return {fmt::format("Speed is graded on the {}, where the reference takes {}, and {}.", guide.grading_card,
                            times_at(guide, 1), what_targets_need(guide))};
    }
    std::vector<std::string> notices;
    notices.reserve(guide.ceilings.size());
    for (const CeilingShare& ceiling : guide.ceilings) notices.push_back(ceiling_notice(guide, ceiling));
    return notices;
}

std::string speed_section(const Assignment& assignment, const SpeedRecord& record) {
    if (assignment.points.speed == 0) return {};
    const SpeedGuide guide = full_speed_guide(assignment, record);
    const bool was_timed = !guide.reference_times.empty();
    std::string text = "\n## The time that each score needs\n\n";
    if (was_timed) {
        text += fmt::format("Speed is graded on the {}, where the reference takes {}.\n\n", guide.grading_card,
                            times_at(guide, 1));
    }
    text += "| speed points | your time, at most |\n|---|---|\n";
    for (const SpeedTarget& target : guide.targets) {
        if (was_timed) {
            text += fmt::format("| {:g} | {} |\n", target.points, times_at(guide, target.ratio));
        } else {
            text += fmt::format("| {:g} | {:.3g} times the reference's |\n", target.points, 1 / target.ratio);
        }
    }
    if (guide.reference_times.size() > 1)
        text += "\nThe geometric mean counts, so one shape can make up for another.\n";
    return text;
}

}  // namespace kgrade
