// An index that is outside behind a test or a loop which comes near to bounding it.
#include <algorithm>
#include <array>
#include <bit>

#include "clues/stray_index.hpp"

namespace kgrade::clues {
namespace {

bool doubles(const Counter& counter, Scene pass) {
    return std::ranges::all_of(std::array{1, 2}, [&](std::int64_t value) {
        pass.set(counter.variable, value);
        return counter.next_in(pass) == 2 * value;
    });
}

/// A loop counts down, and only its first pass takes even the block's first thread outside.
std::optional<Clue> clue_to_first_pass(const StrayIndex& stray) {
    const Axis& axis = stray.axis;
    for (const Counter& counter : stray.access.counters) {
        Scene first = stray.scene.with_thread({0, 0, 0});
        const std::optional<std::int64_t> start = first.value_of(counter.start);
        const std::optional<std::int64_t> next = counter.next_in(first);
        if (!start || start != first.value_set_for(counter.variable) || !next || *next >= *start) continue;
        if (first.value_of(axis.index).value_or(0) < axis.extent || !stray.access.is_reached_in(first)) continue;
        first.set(counter.variable, *next);
        if (first.value_of(axis.index).value_or(axis.extent) >= axis.extent) continue;
        Clue clue = stray.clue_at(Sign::loop_starts_too_far, counter.start);
        clue.other = counter.variable->name->text;
        clue.value = *start;
        return clue;
    }
    return std::nullopt;
}

/// `id / length` passes its axis, though a test holds `id` below the product of that axis and another length.
std::optional<Clue> clue_to_divisor(const StrayIndex& stray) {
    const std::int64_t extent = stray.axis.extent;
    const Code index = stray.source.resolved(stray.axis.index);
    const std::vector<Code> sides = split_at(index, {"/"});
    if (sides.size() != 2 || !is_product(index) || extent == 0) return std::nullopt;
    for (const Comparison& test : stray.comparisons) {
        const std::int64_t count = stray.scene.value_of(test.high).value_or(0);
        const std::int64_t divisor = stray.scene.value_of(sides[1]).value_or(0);
        if (!stray.is_same_sum(test.low, sides[0]) || count % extent != 0) continue;
        if (!test.is_strict && divisor == count / extent) return stray.off_by_one(test);
        if (divisor <= 0 || divisor >= count / extent) continue;
        Clue clue = stray.clue_at(Sign::wrong_divisor, index);
        clue.other = text_of(test.written);
        clue.value = count / extent;
        return clue;
    }
    return std::nullopt;
}

/// A tree of sums, in an array that has an element for each thread of the block.
std::optional<Clue> clue_to_tree(const StrayIndex& stray) {
    const std::vector<Counter>& counters = stray.access.counters;
    const auto counter = std::ranges::find_if(counters, [&](const Counter& one) { return doubles(one, stray.scene); });
    if (counter == counters.end() || stray.storage.kind != StorageKind::shared) return std::nullopt;
    if (stray.axis.extent != stray.launch.block.x || std::has_single_bit(stray.launch.block.x)) return std::nullopt;
    Clue clue = stray.clue_at(Sign::tree_of_uneven_size, stray.axis.index);
    clue.other = counter->variable->name->text;
    return clue;
}

Clue test_of_other(const Comparison& test, Code tested, const StrayIndex& stray) {
    Clue clue = stray.clue_at(Sign::test_of_other_index, test.written);
    clue.other = text_of(tested);
    return clue;
}

/// `t - step` is negative behind `i >= step`.
std::optional<Clue> clue_to_difference(const StrayIndex& stray) {
    const std::vector<Code> sides = split_at(stray.source.resolved(stray.axis.index), {"-", "+"});
    if (sides.size() != 2 || !sides[1].data()[-1].is("-")) return std::nullopt;
    for (const Comparison& test : stray.comparisons) {
        const bool is_of_other =
            !stray.is_same_sum(test.high, sides[0]) && stray.source.depends_on(test.high, "threadIdx");
        if (!test.is_strict && stray.is_same_sum(test.low, sides[1]) && is_of_other)
            return test_of_other(test, test.high, stray);
    }
    return std::nullopt;
}

/// As `t <= step` does for `t + step`, or a loop's `step <= width` where even the first thread then goes outside.
bool lets_in_one_too_many(const Comparison& test, const StrayIndex& stray) {
    const Axis& axis = stray.axis;
    const std::optional<std::int64_t> low = stray.scene.value_of(test.low);
    if (test.is_strict || !low || low != stray.scene.value_of(test.high)) return false;
    if (stray.shares_variable(test.high, axis.index)) return axis.value == axis.extent;
    return stray.storage.kind == StorageKind::shared && !stray.source.depends_on(test.low, "threadIdx") &&
           stray.scene.with_thread({0, 0, 0}).value_of(axis.index) == axis.extent;
}

/// Its bound is the axis's length. That may be chance: a loop of doubling steps and one side of a matrix have bounds of
/// their own.
bool could_be_meant_for(const Comparison& test, const StrayIndex& stray) {
    const Outline& source = stray.source;
    const auto scales_it_by_variable = [&](Code term) {
        const std::vector<Code> factors = split_at(bare(term), {"*"});
        return factors.size() == 2 && source.variable(factors[0]) != nullptr &&
               source.variable(factors[1]) != nullptr &&
               (same_code(factors[0], test.low) || same_code(factors[1], test.low));
    };
    const auto is_its_doubling = [&](const Counter& counter) {
        return counter.variable == source.variable(test.low) && doubles(counter, stray.scene);
    };
    const bool is_flattened = stray.storage.shape.size() > stray.access.axes.size();
    return std::ranges::none_of(stray.access.counters, is_its_doubling) &&
           (!is_flattened ||
            std::ranges::none_of(split_at(source.resolved(stray.axis.index), {"+"}), scales_it_by_variable));
}

}  // namespace

std::optional<Clue> clue_to_near_test(const StrayIndex& stray) {
    if (const std::vector<Comparison> late = stray.bounds_among(stray.late); !late.empty()) {
        return stray.clue_at(Sign::test_comes_late, late.front().written);
    }
    if (!stray.axis.is_outside()) return std::nullopt;
    if (stray.is_too_low) return clue_to_difference(stray);
    if (auto clue = clue_to_first_pass(stray)) return clue;
    if (auto clue = clue_to_divisor(stray)) return clue;
    const Code index = stray.axis.index;
    for (const Comparison& test : stray.comparisons) {
        const auto is_its_axis = [&](const Axis& one) { return stray.is_same_sum(test.low, one.index); };
        const bool is_near = stray.shares_variable(stray.source.resolved(test.low), index) ||
                             stray.shares_variable(test.low, index) ||
                             stray.shares_variable(test.low, stray.source.resolved(index));
        if (!is_near || std::ranges::any_of(stray.access.axes, is_its_axis)) continue;
        if (lets_in_one_too_many(test, stray)) return stray.off_by_one(test);
        if (stray.slack_of(test) == 0 && could_be_meant_for(test, stray)) return test_of_other(test, test.low, stray);
    }
    return clue_to_tree(stray);
}

}  // namespace kgrade::clues
