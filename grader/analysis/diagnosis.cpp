#include "analysis/diagnosis.hpp"

#include <algorithm>
#include <span>

#include "analysis/rival_formulas.hpp"
#include "analysis/unwritten_patterns.hpp"

namespace kgrade {
namespace {

bool is_on_border(const Shape& position, const Shape& shape) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (position[axis] == 0 || position[axis] + 1 == shape[axis]) return true;
    }
    return false;
}

bool only_the_border(std::span<const OutputDiff> cases) {
    constexpr std::size_t least_inner_elements = 32;
    std::size_t inner_elements = 0;
    bool border_is_wrong = false;
    for (const OutputDiff& diff : cases) {
        const Shape& shape = diff.output->shape;
        for (std::size_t i = 0; i < diff.cells.size(); ++i) {
            const bool right = diff.cells[i] == Cell::right;
            if (is_on_border(position_of(i, shape), shape)) {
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

}  // namespace

std::vector<Diagnosis> diagnose(Cause cause, const std::string& output, const std::vector<Outcome>& outcomes,
                                const Problem& problem) {
    std::vector<const Outcome*> evidence;
    for (const Outcome& outcome : outcomes) {
        const bool judged = outcome.status == Status::passed || outcome.status == Status::failed;
        if (judged && outcome.trial->is_small() && !outcome.trial->secret) evidence.push_back(&outcome);
    }
    const std::vector<OutputDiff> cases = diffs_of(output, evidence);
    if (cases.empty()) return {};

    if (cause == Cause::wrong_values) {
        if (const std::optional<Diagnosis> rival = first_rival_formula(cases, problem)) return {*rival};
        if (only_the_border(cases)) return {Diagnosis{Pattern::only_border}};
    }
    std::vector<Diagnosis> diagnoses;
    if (only_uneven_shapes(evidence)) diagnoses.push_back({Pattern::only_uneven_shapes});
    if (cause == Cause::unwritten_elements) {
        if (const std::optional<Diagnosis> pattern = unwritten_pattern(cases)) diagnoses.push_back(*pattern);
    }
    return diagnoses;
}

}  // namespace kgrade
