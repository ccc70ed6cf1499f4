#include <fmt/core.h>

#include <algorithm>

#include "author/weak_data.hpp"

namespace kgrade {
namespace {

using Level = Remark::Level;

template <class Holds>
bool any_small_case(const Assignment& assignment, Holds holds) {
    return std::any_of(assignment.cases.begin(), assignment.cases.end(),
                       [&](const Case& one) { return one.scale == Scale::small && holds(one.sizes); });
}

void judge_size(std::vector<Remark>& remarks, const Assignment& assignment, const Argument& size) {
    constexpr std::int64_t smallest_tile = 8;
    constexpr std::int64_t largest_tile = 32;
    const auto any = [&](auto holds) {
        return any_small_case(assignment, [&](const Sizes& sizes) { return holds(sizes.at(size.name)); });
    };
    if (size.max <= smallest_tile) return;
    if (!any([](std::int64_t value) { return value > 1 && value % smallest_tile != 0; })) {
        remarks.push_back(
            {Level::error, "shapes",
             fmt::format(
                 "{0} is tile-aligned (a multiple of {1}, or 1) in every small case, so a kernel with no guard passes. "
                 "Add a case such as {0} = {2}.",
                 size.name, smallest_tile, std::min<std::int64_t>(37, (size.max - 1) | 1))});
    } else if (size.max > 2 * largest_tile &&
               !any([](std::int64_t value) { return value > largest_tile && value % largest_tile != 0; })) {
        remarks.push_back(
            {Level::warning, "shapes",
             fmt::format("no small case has a partial tile of {0} after a whole one of {1}. Add one such as {0} = 37.",
                         size.name, largest_tile)});
    }
}

std::int64_t elements_of(const Assignment& assignment, const Sizes& sizes) {
    std::uint64_t elements = 0;
    for (const Argument& argument : assignment.arguments) elements += element_count(argument.shape_at(sizes));
    return static_cast<std::int64_t>(elements);
}

void judge_cost(std::vector<Remark>& remarks, const Assignment& assignment) {
    // About twice the heaviest shipped assignment. A step is a multiply-add, or an element that is moved.
    constexpr double most_steps = 20e6;
    double steps = 0;
    std::pair<double, std::string> heaviest;
    for (const Case& one : assignment.cases) {
        if (one.scale != Scale::small) continue;
        const auto own = static_cast<double>(
            std::max(evaluate(assignment.work.flops, one.sizes) / 2, 4 * elements_of(assignment, one.sizes)));
        steps += own;
        heaviest = std::max(heaviest, {own, one.name});
    }
    if (steps <= most_steps) return;
    remarks.push_back({Level::warning, "cost",
                       fmt::format("the small cases are slow to emulate: {:.1f} times the work that keeps a check to a "
                                   "few seconds. The heaviest is {}; "
                                   "shrink it, or give it scale = \"large\".",
                                   steps / most_steps, heaviest.second)});
}

}  // namespace

std::vector<Remark> weak_shapes(const Assignment& assignment) {
    std::vector<Remark> remarks;
    const std::vector<const Argument*> sizes = assignment.of_kind(ArgumentKind::size);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const std::string& first = sizes[j]->name;
            const std::string& second = sizes[i]->name;
            if (any_small_case(assignment, [&](const Sizes& one) { return one.at(first) != one.at(second); })) continue;
            remarks.push_back({Level::error, "shapes",
                               fmt::format("every small case is square, with {} = {}, so a kernel that mixes them up "
                                           "passes. Add a tall case and a wide one.",
                                           first, second)});
        }
        judge_size(remarks, assignment, *sizes[i]);
    }
    judge_cost(remarks, assignment);
    return remarks;
}

}  // namespace kgrade
