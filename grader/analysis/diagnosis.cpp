#include "analysis/diagnosis.hpp"

#include <algorithm>
#include <span>

#include "analysis/rival_formulas.hpp"
#include "analysis/unwritten_patterns.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The channels of a pixel and the fields of a record have no border.
bool has_border_along(const Argument& output, std::size_t axis) {
    constexpr std::size_t channel_axis = 2;
    constexpr std::int64_t most_fields = 4;
    if (output.image && axis == channel_axis) return false;
    return parse_integer(output.shape[axis]).value_or(most_fields + 1) > most_fields;
}

bool is_on_border(const Shape& position, const Shape& shape, const Argument& output) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool is_at_an_end = position[axis] == 0 || position[axis] + 1 == shape[axis];
        if (is_at_an_end && has_border_along(output, axis)) return true;
    }
    return false;
}

bool only_the_border(std::span<const OutputDiff> cases, const Argument& output) {
    constexpr std::size_t least_inner_elements = 32;
    std::size_t inner_elements = 0;
    bool border_is_wrong = false;
    for (const OutputDiff& diff : cases) {
        const Shape& shape = diff.output->shape;
        for (std::size_t i = 0; i < diff.cells.size(); ++i) {
            if (diff.cells[i] == Cell::ignored) continue;
            const bool right = diff.cells[i] == Cell::right;
            if (is_on_border(position_of(i, shape), shape, output)) {
                if (!right) border_is_wrong = true;
                continue;
            }
            if (!right) return false;
            ++inner_elements;
        }
    }
    return border_is_wrong && inner_elements >= least_inner_elements;
}

/// Every usual tile divides such sizes, so a missing guard cannot show there.
bool all_round(const Sizes& sizes) {
    constexpr int longest_usual_tile = 32;
    const auto is_round = [](const Sizes::value_type& size) { return size.second % longest_usual_tile == 0; };
    return std::all_of(sizes.begin(), sizes.end(), is_round);
}

/// Whether the cases pass just where these two sizes are equal. Square cases tend to be round ones too, so it takes a
/// round case that fails, or no uneven one that passes.
bool passes_only_where_equal(const std::string& first, const std::string& second,
                             const std::vector<const Outcome*>& outcomes) {
    bool square_passes = false;
    bool uneven_passes = false;
    bool round_fails = false;
    for (const Outcome* outcome : outcomes) {
        const Sizes& sizes = outcome->trial->info.sizes;
        const bool equal = sizes.at(first) == sizes.at(second);
        if (outcome->status == Status::failed) {
            if (equal) return false;
            if (all_round(sizes)) round_fails = true;
        } else if (!equal) {
            uneven_passes = true;
        } else if (sizes.at(first) > 1) {
            square_passes = true;
        }
    }
    return square_passes && (round_fails || !uneven_passes);
}

bool only_uneven_shapes(const std::vector<const Outcome*>& outcomes) {
    const Sizes& sizes = outcomes.front()->trial->info.sizes;
    for (auto first = sizes.begin(); first != sizes.end(); ++first) {
        for (auto second = std::next(first); second != sizes.end(); ++second) {
            if (passes_only_where_equal(first->first, second->first, outcomes)) return true;
        }
    }
    return false;
}

/// Each try takes many calls of the oracle, so only the first few cases get one.
std::optional<Diagnosis> first_rival_formula(std::span<const OutputDiff> cases, const Problem& problem) {
    constexpr std::size_t most_tried = 6;
    constexpr std::size_t least_wrong = 3;
    constexpr double most_bytes = 1e6;
    std::size_t tried = 0;
    for (const OutputDiff& diff : cases) {
        if (diff.count(Cell::wrong) < least_wrong || diff.trial->bytes > most_bytes) continue;
        if (std::optional<Diagnosis> found = rival_formula(diff, problem)) return found;
        if (++tried == most_tried) break;
    }
    return std::nullopt;
}

/// Of the runs that got this output wrong, the smallest first.
std::vector<OutputDiff> diffs_of(const std::string& output, const std::vector<const Outcome*>& outcomes) {
    std::vector<OutputDiff> diffs;
    for (const Outcome* outcome : outcomes) {
        if (std::optional<OutputDiff> diff = diff_of(*outcome, output)) diffs.push_back(std::move(*diff));
    }
    std::stable_sort(diffs.begin(), diffs.end(), [](const OutputDiff& left, const OutputDiff& right) {
        return left.trial->bytes < right.trial->bytes;
    });
    return diffs;
}

/// An in/out array's cases, with the elements that still hold what they came with as unwritten ones, or as ones that
/// tell nothing if that is right. Empty unless that accounts for every error.
std::vector<OutputDiff> as_left_alone(std::vector<OutputDiff> cases) {
    for (OutputDiff& diff : cases) {
        const Array& before = diff.trial->inputs.at(diff.output->name);
        for (std::size_t i = 0; i < diff.cells.size(); ++i) {
            if (diff.got->at(i) != before.at(i)) continue;
            diff.cells[i] = diff.cells[i] == Cell::wrong ? Cell::unwritten : Cell::ignored;
        }
        if (diff.count(Cell::wrong) > 0) return {};
    }
    return cases;
}

/// Whether an element's place says which thread makes it, and from which neighbours. In a histogram or a compaction,
/// the data says that.
bool follows_the_grid(const Argument& output, const Problem& problem) {
    return !problem.oracle().is_one_pass() && output.counted_by.empty();
}

}  // namespace

std::vector<Diagnosis> diagnose(Cause cause, const Argument& output, const std::vector<Outcome>& outcomes,
                                const Problem& problem) {
    std::vector<const Outcome*> evidence;
    for (const Outcome& outcome : outcomes) {
        const Trial& trial = *outcome.trial;
        const bool judged = outcome.status == Status::passed || outcome.status == Status::failed;
        // A case with a size of 0 passes or fails for reasons of its own.
        if (judged && trial.is_small() && !trial.secret && !trial.size_of_zero()) evidence.push_back(&outcome);
    }
    const std::vector<OutputDiff> cases = diffs_of(output.name, evidence);
    if (cases.empty()) return {};

    std::vector<OutputDiff> with_gaps;
    if (cause == Cause::unwritten_elements) with_gaps = cases;
    if (output.kind == ArgumentKind::inout) with_gaps = as_left_alone(cases);
    const bool places_tell = follows_the_grid(output, problem);

    if (cause == Cause::wrong_values) {
        // An array that is left alone fits many a rival: to a transposition in place, it is the result transposed.
        const std::optional<Diagnosis> rival = with_gaps.empty() ? first_rival_formula(cases, problem) : std::nullopt;
        if (rival) return {*rival};
    }
    std::optional<Diagnosis> gap;
    if (places_tell && output.is_fixed_array() && !with_gaps.empty()) gap = unwritten_pattern(with_gaps);
    if (cause == Cause::wrong_values && !gap && places_tell && only_the_border(cases, output)) {
        return {Diagnosis{Pattern::only_border}};
    }
    std::vector<Diagnosis> diagnoses;
    // A generator's cases differ in more than their sizes.
    if (!problem.has_generator() && only_uneven_shapes(evidence)) diagnoses.push_back({Pattern::only_uneven_shapes});
    if (gap) diagnoses.push_back(*gap);
    return diagnoses;
}

}  // namespace kgrade
