#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "author/validation/weak_data.hpp"
#include "compile/functions.hpp"
#include "spec/case_entry.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

// The tiles that students are likely to choose.
constexpr std::int64_t smallest_tile = 8;
constexpr std::int64_t largest_tile = 32;
/// More than one of any such tile, and a multiple of none.
constexpr std::int64_t ragged_extent = 37;
/// For all the small cases together: about twice the heaviest shipped assignment.
constexpr double most_steps = 20e6;

std::vector<std::int64_t> values_in_small_cases(const Assignment& assignment, const Argument& size) {
    std::vector<std::int64_t> values;
    for (const Case& one : assignment.cases) {
        if (one.scale == Scale::small) values.push_back(one.sizes.at(size.name));
    }
    return values;
}

/// A mask's width, or the channels of a pixel.
bool is_always_short(const Argument& size) { return size.max <= smallest_tile; }

bool never_varies(const Assignment& assignment, const Argument& size) {
    return std::ranges::all_of(assignment.cases, [&](const Case& one) { return one.sizes.at(size.name) == size.max; });
}

bool is_in_shape(const Argument& size, const std::string& extent) { return has_word(extent, size.name); }

/// Of "width - k + 1" it is the width. Null for a constant.
const Argument* longest_size_in(const Assignment& assignment, const std::string& extent) {
    const Argument* longest = nullptr;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        if (is_in_shape(*size, extent) && (longest == nullptr || size->max > longest->max)) longest = size;
    }
    return longest;
}

/// Whether it makes one of the last two extents that can be long. Threads are laid out along those, while a batch or a
/// channel is looped over.
bool is_tiled_in(const Assignment& assignment, const Argument& size, const Argument& array) {
    int axes_left = 2;
    for (auto extent = array.shape.rbegin(); extent != array.shape.rend() && axes_left > 0; ++extent) {
        const Argument* longest = longest_size_in(assignment, *extent);
        if (longest == nullptr || is_always_short(*longest)) continue;
        if (is_in_shape(size, *extent) && size.max == longest->max) return true;
        --axes_left;
    }
    return false;
}

bool have_one_role(const Assignment& assignment, const Argument& first, const Argument& second) {
    return std::ranges::any_of(assignment.arguments, [&](const Argument& array) {
        const bool is_matrix_or_image = array.is_output() || array.shape.size() == 2;
        return is_matrix_or_image && is_tiled_in(assignment, first, array) && is_tiled_in(assignment, second, array);
    });
}

bool are_neighbours(const Assignment& assignment, const Argument& first, const Argument& second) {
    const auto are_these = [&](const std::string& left, const std::string& right) {
        return (is_in_shape(first, left) && is_in_shape(second, right)) ||
               (is_in_shape(second, left) && is_in_shape(first, right));
    };
    return std::ranges::any_of(assignment.arguments, [&](const Argument& array) {
        return std::ranges::adjacent_find(array.shape, are_these) != array.shape.end();
    });
}

/// Sizes that are not the sides of one array are seldom mixed up, and may well be equal.
std::optional<Remark> remark_if_always_equal(const Assignment& assignment, const Argument& first,
                                             const Argument& second) {
    if (values_in_small_cases(assignment, first) != values_in_small_cases(assignment, second)) return std::nullopt;
    if (!are_neighbours(assignment, first, second)) return std::nullopt;
    if (never_varies(assignment, first) && never_varies(assignment, second)) return std::nullopt;
    if (have_one_role(assignment, first, second)) {
        return Remark::error("shapes", fmt::format("every small case is square, with {} = {}, so a kernel that mixes "
                                                   "them up passes. Add a tall case and a wide one.",
                                                   first.name, second.name));
    }
    return Remark::warning("shapes", fmt::format("{} = {} in every small case, so a kernel that mixes them up passes. "
                                                 "Add a case in which they differ.",
                                                 first.name, second.name));
}

bool has_partial_tile(std::int64_t extent) { return extent > 1 && extent % smallest_tile != 0; }

bool has_partial_tile_after_full_one(std::int64_t extent) {
    return extent > largest_tile && extent % largest_tile != 0;
}

std::int64_t largest_odd_up_to(std::int64_t limit) { return limit % 2 == 0 ? limit - 1 : limit; }

std::optional<Remark> remark_if_tile_aligned(const Assignment& assignment, const Argument& size) {
    if (is_always_short(size) || size.multiple_of > 1 || never_varies(assignment, size)) return std::nullopt;
    const auto tiles_it = [&](const Argument& array) { return is_tiled_in(assignment, size, array); };
    if (std::ranges::none_of(assignment.arguments, tiles_it)) return std::nullopt;

    const std::vector<std::int64_t> values = values_in_small_cases(assignment, size);
    if (std::none_of(values.begin(), values.end(), has_partial_tile)) {
        const std::int64_t suggestion = std::min(ragged_extent, largest_odd_up_to(size.max));
        std::string message = fmt::format(
            "{0} is tile-aligned (a multiple of {1}, or 1) in every small case, so a kernel with no guard "
            "passes. Add a case such as {0} = {2}, or promise whole tiles with multiple_of.",
            size.name, smallest_tile, suggestion);
        const auto guards_it = [&](const Argument* output) { return tiles_it(*output); };
        const bool is_the_only_size = assignment.of_kind(ArgumentKind::size).size() == 1;
        const bool needs_guard = is_the_only_size || std::ranges::any_of(assignment.outputs(), guards_it);
        if (needs_guard) return Remark::error("shapes", std::move(message));
        return Remark::warning("shapes", std::move(message));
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

/// As a line of the spec's `cases`, under a name that is still free.
std::string line_to_add(const Assignment& assignment, Case one) {
    const auto has_its_name = [&](const Case& other) { return other.name == one.name; };
    const std::string stem = one.name;
    for (int number = 2; std::any_of(assignment.cases.begin(), assignment.cases.end(), has_its_name); ++number)
        one.name = fmt::format("{}_{}", stem, number);
    return case_entry(assignment, one) + ",";
}

/// Infinite where the sizes give no shape, as when an extent of "n - 4" comes to less than 1.
double steps_if_possible(const Assignment& assignment, const Sizes& sizes) {
    try {
        return steps_to_emulate(assignment, sizes);
    } catch (const InputError&) {
        return HUGE_VAL;
    }
}

/// `size` at its max, and the others tiny. Where the shapes forbid that, they are those of the cheapest case that fits.
std::optional<Sizes> thin_shape_at_max(const Assignment& assignment, const Argument& size) {
    constexpr std::int64_t tiny_extent = 2;  // With 1, a kernel could ignore the other sizes.
    Sizes thinnest;
    for (const Argument* other : assignment.of_kind(ArgumentKind::size))
        thinnest[other->name] = never_varies(assignment, *other)
                                    ? other->max
                                    : std::min(std::max(tiny_extent, other->multiple_of), other->max);
    thinnest[size.name] = size.max;
    if (std::isfinite(steps_if_possible(assignment, thinnest))) return thinnest;

    for (const Case& one : assignment.cases) {
        Sizes sizes = one.sizes;
        sizes[size.name] = size.max;
        if (steps_if_possible(assignment, sizes) < steps_if_possible(assignment, thinnest)) thinnest = sizes;
    }
    if (std::isfinite(steps_if_possible(assignment, thinnest))) return thinnest;
    return std::nullopt;
}

std::optional<Remark> remark_if_max_unreached(const Assignment& assignment, const Argument& size) {
    constexpr double most_steps_of_thin_case = most_steps / 10;
    constexpr double thin_within_factor = 8;
    const std::optional<Sizes> thin = thin_shape_at_max(assignment, size);
    if (!thin) return std::nullopt;
    const double thin_steps = steps_to_emulate(assignment, *thin);
    const Scale scale = thin_steps <= most_steps_of_thin_case ? Scale::small : Scale::large;

    const auto reaches_max = [&](const Case& one) {
        if (one.sizes.at(size.name) != size.max) return false;
        if (one.scale == Scale::small) return true;
        return scale == Scale::large && steps_to_emulate(assignment, one.sizes) <= thin_within_factor * thin_steps;
    };
    if (std::any_of(assignment.cases.begin(), assignment.cases.end(), reaches_max)) return std::nullopt;

    Remark remark = Remark::warning(
        "shapes", fmt::format("no cheap case has {} at its max of {}, so a kernel that fails only on long arrays can "
                              "pass without a GPU. Lower the max, or add this to the cases:",
                              size.name, size.max));
    remark.line_to_add = line_to_add(assignment, {.name = "largest_" + size.name, .sizes = *thin, .scale = scale});
    return remark;
}

std::optional<Remark> remark_if_no_shape_repeats(const Assignment& assignment) {
    // These run first, in the spec's order and in one process. Each has values of its own.
    std::vector<Case> running;
    for (const Case& one : assignment.cases) {
        if (one.scale == Scale::small && !one.hidden) running.push_back(one);
    }
    const auto same_sizes = [](const Case& first, const Case& second) {
        const bool has_elements = std::ranges::none_of(first.sizes, [](const auto& size) { return size.second == 0; });
        return has_elements && first.sizes == second.sizes;
    };
    if (running.empty() || std::adjacent_find(running.begin(), running.end(), same_sizes) != running.end())
        return std::nullopt;

    const Case& last = running.back();
    Remark remark = Remark::warning(
        "shapes", fmt::format("no shape runs twice in a row, so a solution that keeps values from its last call while "
                              "the sizes stay the same passes. Add this straight after the case {}:",
                              last.name));
    remark.line_to_add = line_to_add(assignment, {.name = last.name + "_again", .sizes = last.sizes});
    return remark;
}

}  // namespace

std::vector<Remark> weak_shapes(const Assignment& assignment) {
    std::vector<Remark> remarks;
    const std::vector<const Argument*> sizes = assignment.of_kind(ArgumentKind::size);
    for (const Argument* size : sizes) {
        for (const Argument* earlier : sizes) {
            if (earlier == size) break;
            add_remark(remarks, remark_if_always_equal(assignment, *earlier, *size));
        }
        add_remark(remarks, remark_if_tile_aligned(assignment, *size));
    }
    // First, so that the cases which the next remarks add cannot come between the pair.
    add_remark(remarks, remark_if_no_shape_repeats(assignment));
    for (const Argument* size : sizes) add_remark(remarks, remark_if_max_unreached(assignment, *size));
    add_remark(remarks, remark_if_slow(assignment));
    return remarks;
}

}  // namespace kgrade
