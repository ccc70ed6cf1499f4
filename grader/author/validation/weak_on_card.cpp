#include <fmt/core.h>

#include "author/validation/weak_data.hpp"
#include "device/timed_runs.hpp"
#include "judge/card_fit.hpp"
#include "result/score.hpp"

namespace kgrade {
namespace {

std::optional<Remark> remark_if_too_large(const Assignment& assignment, const Card& card) {
    for (const Case& one : assignment.cases) {
        if (fits_card(assignment, one.sizes, card)) continue;
        return Remark::warning("card",
                               fmt::format("the case {} is too large for the memory of the {}, so grading there "
                                           "runs a smaller shape. Shrink it, or name the grading card in "
                                           "course.toml.",
                                           one.name, card.name));
    }
    return std::nullopt;
}

/// A time below the floor that `work` sets is taken for cheating.
std::optional<Remark> remark_if_work_overstated(const Assignment& assignment, const Card& card) {
    constexpr double milliseconds_per_second = 1e3;
    for (const Case& one : assignment.cases) {
        if (one.scale != Scale::timed) continue;
        std::uint64_t moved = 0;
        for (const Argument& argument : assignment.arguments) {
            if (!argument.is_array()) continue;
            const std::uint64_t bytes = element_count(argument.shape_at(one.sizes)) * size_of(argument.type);
            moved += argument.kind == ArgumentKind::inout ? 2 * bytes : bytes;
        }
        const auto stated = evaluate(assignment.work.bytes, one.sizes);
        const double one_pass = milliseconds_per_second * static_cast<double>(moved) / card.peak_bytes_per_second;
        if (floor_milliseconds(card, 0, static_cast<double>(stated)) <= one_pass) continue;
        return Remark::warning(
            "work",
            fmt::format("bytes comes to {} in the case {}, but one pass over the arrays moves {}. A kernel that "
                        "needs no more would be called too_fast, and get no speed points.",
                        stated, one.name, moved));
    }
    return std::nullopt;
}

std::optional<Remark> remark_if_curve_out_of_reach(const Points& points) {
    const double share = speed_share(points.curve, 1);
    if (points.speed == 0 || share >= 1) return std::nullopt;
    return Remark::warning("points",
                           fmt::format("at the reference's own speed, the curve gives only {:.4g} of the {:g} "
                                       "speed points",
                                       share * points.speed, points.speed));
}

}  // namespace

std::vector<Remark> weak_on_card(const Assignment& assignment, const Card& card) {
    std::vector<Remark> remarks;
    add_remark(remarks, remark_if_too_large(assignment, card));
    add_remark(remarks, remark_if_work_overstated(assignment, card));
    add_remark(remarks, remark_if_curve_out_of_reach(assignment.points));
    return remarks;
}

}  // namespace kgrade
