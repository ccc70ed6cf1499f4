// Why an index is outside its array: each of its axes is held against the tests that govern it.
#include <algorithm>

#include "clues/bounds.hpp"
#include "clues/index_origins.hpp"
#include "clues/searches.hpp"
#include "clues/stray_index.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

/// `bounds` are the tests of this very index.
std::optional<Clue> clue_to_own_tests(const StrayIndex& stray, const std::vector<Comparison>& bounds) {
    const Axis& axis = stray.axis;
    const auto could_be_enough = [&](const Comparison& test) {
        return test.is_certain && stray.slack_of(test).value_or(axis.is_outside() ? 1 : 0) <= 0;
    };
    if (std::ranges::any_of(bounds, could_be_enough)) return std::nullopt;
    for (const Comparison& test : bounds) {
        const std::optional<std::int64_t> slack = stray.slack_of(test);
        if (slack && *slack <= 0) return stray.clue_at(Sign::tests_joined_wrongly, test.condition);
        if (stray.is_too_low || (!slack && !(test.is_certain && axis.is_outside()))) continue;
        const std::int64_t reach = slack ? axis.extent + *slack - 1 : axis.value.value_or(0);
        // A bound of unknown value may be far too large, if it has been made the last index already.
        const bool bound_is_extent =
            reach == axis.extent && (slack || !has_any(stray.source.resolved(test.high), {"-"}));
        if (bound_is_extent && !test.is_strict) return stray.off_by_one(test);
        Clue clue = stray.clue_at(Sign::test_of_other_size, test.written);
        clue.value = reach;
        return with_reason_for_bound(clue, test, axis, stray.access, stray.storage);
    }
    return std::nullopt;
}

std::optional<Clue> clue_to_axis(const StrayIndex& stray) {
    if (stray.axis.index.empty()) return std::nullopt;
    if (auto clue = clue_to_origin(stray.axis, stray.access, stray.comparisons)) return clue;
    if (auto clue = clue_to_launch_size(stray)) return clue;
    const std::vector<Comparison> bounds = stray.bounds_among(stray.comparisons);
    if (!bounds.empty()) return clue_to_own_tests(stray, bounds);
    if (auto clue = clue_to_near_test(stray)) return clue;
    return clue_to_untested_index(stray);
}

std::optional<Clue> clue_to_overrun(const Finding& finding, const Access& access) {
    const bool is_below = is_below_array(finding);
    for (const Code offset : access.offsets) {
        if (auto overflow = access.scene.overflow_behind(offset); overflow && is_below) return overflow;
        const Code index = access.scene.source().resolved(offset);
        if (counts_bytes(index) && access.use.variable->element_bytes() > 1) {
            return Clue{Sign::bytes_in_index, index.front().place(), "", text_of(index)};
        }
        if (auto clue = clue_to_scale(index, finding.subject.storage.value().shape, access.scene); clue && !is_below)
            return clue;
    }
    if (access.axes.empty()) return access.wrong_row_length;
    const auto outside = std::ranges::find_if(access.axes, &Axis::is_outside);
    if (outside != access.axes.end()) return clue_to_axis({finding, access, *outside});
    for (const Axis& axis : access.axes) {
        if (auto clue = axis.value ? std::nullopt : clue_to_axis({finding, access, axis})) return clue;
    }
    return std::nullopt;
}

/// Of an element that is inside the array, though its index along one axis is not.
std::optional<Clue> clue_to_spill(const Finding& finding, const Access& access) {
    const auto outside = std::ranges::find_if(access.axes, &Axis::is_outside);
    if (outside == access.axes.end()) return access.wrong_row_length;
    const StrayIndex stray(finding, access, *outside);
    const bool is_tested = !stray.bounds_among(stray.comparisons).empty();
    if (is_tested || stray.storage.kind == StorageKind::shared || stray.is_too_low) return clue_to_axis(stray);
    if (!stray.source.depends_on(outside->index, "threadIdx")) return std::nullopt;
    return stray.clue_at(Sign::spills_into_next_row, outside->index);
}

}  // namespace

std::optional<Clue> clue_to_access(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    const bool is_outside = finding.cause == Cause::past_the_end || finding.cause == Cause::far_past_the_end ||
                            finding.cause == Cause::before_the_start;
    if (!is_outside || !subject.storage || !subject.element || !subject.actor || !subject.launch) return std::nullopt;
    if (element_count(subject.storage->shape) == 0) return std::nullopt;
    const std::optional<Access> access = access_at(finding.where, subject, *subject.actor, scene);
    return access ? clue_to_overrun(finding, *access) : std::nullopt;
}

std::optional<Clue> clue_to_collision(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    if (finding.kind != FindingKind::race || finding.where != finding.related) return std::nullopt;
    if (!subject.storage || !subject.element || !subject.launch) return std::nullopt;
    for (const std::optional<Actor>& actor : {subject.actor, subject.second_actor}) {
        if (!actor || actor->action != Action::write) continue;
        const std::optional<Access> access = access_at(finding.where, subject, *actor, scene);
        if (!access || !access->element_in(access->scene)) continue;
        if (auto clue = clue_to_spill(finding, *access)) return clue;
    }
    return std::nullopt;
}

}  // namespace kgrade::clues
