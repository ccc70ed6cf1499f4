#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "author/validation/weak_data.hpp"

namespace kgrade {
namespace {

// The tiles that students are likely to choose.
constexpr std::int64_t smallest_tile = 8;
constexpr std::int64_t largest_tile = 32;
/// More than one of any such tile, and a multiple of none.
constexpr std::int64_t ragged_extent = 37;

std::vector<std::int64_t> values_in_small_cases(const Assignment& assignment, const Argument& size) {
    std::vector<std::int64_t> values;
    for (const Case& one : assignment.cases) {
        if (one.scale == Scale::small) values.push_back(one.sizes.at(size.name));
    }
    return values;
}

std::optional<Remark> remark_if_always_equal(const Assignment& assignment, const Argument& first,
                                             const Argument& second) {
    if (values_in_small_cases(assignment, first) != values_in_small_cases(assignment, second)) return std::nullopt;
    return Remark::error("shapes", fmt::format("every small case is square, with {} = {}, so a kernel that mixes them "
                                               "up passes. Add a tall case and a wide one.",
                                               first.name, second.name));
}

bool has_partial_tile(std::int64_t extent) { return extent > 1 && extent % smallest_tile != 0; }

bool has_partial_tile_after_full_one(std::int64_t extent) {
    return extent > largest_tile && extent % largest_tile != 0;
}

std::int64_t largest_odd_up_to(std::int64_t limit) { return limit % 2 == 0 ? limit - 1 : limit; }

std::optional<Remark> remark_if_tile_aligned(const Assignment& assignment, const Argument& size) {
    if (size.max <= smallest_tile) return std::nullopt;

    const std::vector<std::int64_t> values = values_in_small_cases(assignment, size);
    if (std::none_of(values.begin(), values.end(), has_partial_tile)) {
        const std::int64_t suggestion = std::min(ragged_extent, largest_odd_up_to(size.max));
        return Remark::error("shapes",
                             fmt::format("{0} is tile-aligned (a multiple of {1}, or 1) in every small case, so a "
                                         "kernel with no guard passes. Add a case such as {0} = {2}.",
                                         size.name, smallest_tile, suggestion));
    }
    if (size.max > 2 * largest_tile && std::none_of(values.begin(), values.end(), has_partial_tile_after_full_one)) {
        return Remark::warning(
            "shapes",
            fmt::format("no small case has a partial tile of {0} after a whole one of {1}. Add one such as {0} = {2}.",
                        size.name, largest_tile, ragged_extent));
    }
    return std::nullopt;
}

/// A step is what a multiply-add costs the emulator.
double steps_to_emulate(const Assignment& assignment, const Sizes& sizes) {
    constexpr std::int64_t flops_per_step = 2;
    constexpr std::int64_t steps_per_element_moved = 4;
    std::int64_t elements = 0;
    for (const Argument& argument : assignment.arguments)
        elements += static_cast<std::int64_t>(element_count(argument.shape_at(sizes)));
    const std::int64_t arithmetic = evaluate(assignment.work.flops, sizes) / flops_per_step;
    return static_cast<double>(std::max(arithmetic, steps_per_element_moved * elements));
}

std::optional<Remark> remark_if_slow(const Assignment& assignment) {
    // About twice the heaviest shipped assignment.
    constexpr double most_steps = 20e6;
    double total_steps = 0;
    double heaviest_steps = 0;
    std::string heaviest_case;
    for (const Case& one : assignment.cases) {
        if (one.scale != Scale::small) continue;
        const double steps = steps_to_emulate(assignment, one.sizes);
        total_steps += steps;
        if (steps > heaviest_steps) {
            heaviest_steps = steps;
            heaviest_case = one.name;
        }
    }
    if (total_steps <= most_steps) return std::nullopt;
    return Remark::warning(
        "cost", fmt::format("the small cases are slow to emulate: {:.1f} times the work that keeps a check to a few "
                            "seconds. The heaviest is {}; shrink it, or give it scale = \"large\".",
                            total_steps / most_steps, heaviest_case));
}

}  // namespace

std::vector<Remark> weak_shapes(const Assignment& assignment) {
    std::vector<Remark> remarks;
    const auto add = [&](std::optional<Remark> remark) {
        if (remark) remarks.push_back(std::move(*remark));
    };
    const std::vector<const Argument*> sizes = assignment.of_kind(ArgumentKind::size);
    for (const Argument* size : sizes) {
        for (const Argument* earlier : sizes) {
            if (earlier == size) break;
            add(remark_if_always_equal(assignment, *earlier, *size));
        }
        add(remark_if_tile_aligned(assignment, *size));
    }
    add(remark_if_slow(assignment));
    return remarks;
}

}  // namespace kgrade
