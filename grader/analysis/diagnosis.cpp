#include "analysis/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/output_diff.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// A spread of the wrong elements, and of the right ones, which must stay right.
std::vector<std::uint64_t> witnesses_in(const OutputDiff& diff) {
    constexpr std::size_t most_of_each_kind = 48;
    std::vector<std::uint64_t> witnesses;
    for (const Cell kind : {Cell::wrong, Cell::right}) {
        const std::size_t step = diff.count(kind) / most_of_each_kind + 1;
        std::size_t seen = 0;
        for (std::size_t i = 0; i < diff.cells.size(); ++i) {
            if (diff.cells[i] != kind) continue;
            if (seen % step == 0) witnesses.push_back(i);
            ++seen;
        }
    }
    return witnesses;
}

bool has_values_at(const OutputDiff& diff, const std::vector<std::uint64_t>& indices,
                   const std::vector<Number>& values) {
    const Expectation& output = *diff.output;
    // These are sums of other terms, so the true scale is only a guide to their rounding. A short float's bound is wide
    // enough as it is.
    const double scale_margin = traits_of(output.type).is_short_float() ? 1 : 8;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const double scale = scale_margin * std::max<Number>(output.scale_at(indices[i]), std::fabs(values[i]));
        if (!within(output.bound, diff.got->at(indices[i]), rounded_to(output.type, values[i]), scale)) return false;
    }
    return true;
}

/// The same inputs' bytes in other shapes. The emulator gives zero for a read past an input's end. Empty where the
/// case cannot tell.
std::optional<bool> is_answer_at(const Sizes& sizes, const OutputDiff& diff, const Problem& problem) {
    constexpr std::uint64_t most_elements = 4 << 20;
    // A few numbers can agree by chance.
    constexpr std::ptrdiff_t least_telling_elements = 6;
    Arrays inputs = diff.trial->inputs;
    std::vector<std::uint64_t> indices = witnesses_in(diff);
    try {
        for (const Argument& argument : problem.assignment().arguments) {
            const Shape shape = argument.shape_at(sizes);
            const std::uint64_t count = element_count(shape);
            if (count > most_elements) return std::nullopt;
            if (argument.name == diff.output->name)
                std::erase_if(indices, [&](std::uint64_t index) { return index >= count; });
            if (!argument.is_array() || !argument.has_values()) continue;
            inputs[argument.name].shape = shape;
            inputs[argument.name].bytes.resize(count * size_of(argument.type));
        }
        const auto is_telling = [&](std::uint64_t index) {
            return diff.cells[index] == Cell::wrong && diff.got->at(index) != 0;
        };
        if (std::ranges::count_if(indices, is_telling) < least_telling_elements) return std::nullopt;
        return has_values_at(diff, indices,
                             problem.oracle().evaluate(diff.output->name, sizes, inputs, Precision::float64, indices));
    } catch (const InputError&) {
        // The assignment has no meaning at those sizes.
        return std::nullopt;
    }
}

/// One wrong row length looks like a swap at some shapes, so no case may speak against it.
bool are_swapped(const std::string& first, const std::string& second, const std::vector<OutputDiff>& diffs,
                 const Problem& problem) {
    bool is_shown = false;
    for (const OutputDiff& diff : diffs) {
        Sizes sizes = diff.trial->info.sizes;
        if (sizes.at(first) == sizes.at(second)) continue;
        std::swap(sizes.at(first), sizes.at(second));
        const std::optional<bool> fits = is_answer_at(sizes, diff, problem);
        if (fits == false) return false;
        is_shown = is_shown || fits.has_value();
    }
    return is_shown;
}

std::optional<Diagnosis> swapped_sizes(const std::vector<OutputDiff>& diffs, const Problem& problem) {
    const Sizes& given = diffs.at(0).trial->info.sizes;
    for (auto first = given.begin(); first != given.end(); ++first) {
        for (auto second = std::next(first); second != given.end(); ++second) {
            if (!are_swapped(first->first, second->first, diffs, problem)) continue;
            Diagnosis found{.pattern = Pattern::sizes_swapped, .size = first->first, .other_size = second->first};
            for (const Argument& argument : problem.assignment().arguments) {
                if (argument.is_array()) found.arrays.push_back({.name = argument.name, .extents = argument.shape});
            }
            return found;
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<Diagnosis> diagnose(Cause cause, const Argument& output, const std::vector<Outcome>& outcomes,
                                const Problem& problem) {
    constexpr std::size_t most_tried = 4;
    constexpr double most_bytes = 1e6;
    // Other inputs may have a structure, without which the formula means nothing.
    if (problem.has_generator() || cause != Cause::wrong_values) return {};
    std::vector<OutputDiff> diffs;
    for (const Outcome& outcome : outcomes) {
        const Trial& trial = *outcome.trial;
        if (trial.secret || !trial.kept_inputs.empty() || trial.bytes > most_bytes) continue;
        if (std::optional<OutputDiff> diff = diff_of(outcome, output.name)) diffs.push_back(std::move(*diff));
        if (diffs.size() == most_tried) break;
    }
    const std::optional<Diagnosis> found = diffs.empty() ? std::nullopt : swapped_sizes(diffs, problem);
    return found ? std::vector{*found} : std::vector<Diagnosis>{};
}

}  // namespace kgrade
