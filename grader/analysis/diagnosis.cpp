#include "analysis/diagnosis.hpp"

#include <algorithm>

namespace kgrade {
namespace {

bool only_the_border(std::span<const OutputDiff> cases) {
    std::size_t inner = 0;
    bool first_edge = false;
    for (const OutputDiff& marked : cases) {
        const Shape& shape = marked.output->shape;
        for (std::size_t i = 0; i < marked.cells.size(); ++i) {
            const Shape at = position_of(i, shape);
            bool border = false;
            for (std::size_t axis = 0; axis < at.size(); ++axis) border |= at[axis] == 0 || at[axis] + 1 == shape[axis];
            if (!border && marked.cells[i] != Cell::right) return false;
            inner += border ? 0 : 1;
            first_edge |= border && marked.cells[i] != Cell::right;
        }
    }
    return first_edge && inner >= 32;
}

/// Square cases tend to be round ones too, so it takes a round case that fails, or no uneven one that passes.
bool only_uneven_shapes(const std::vector<const Outcome*>& outcomes) {
    const Sizes& names = outcomes.front()->trial->info.sizes;
    for (auto first = names.begin(); first != names.end(); ++first) {
        for (auto second = std::next(first); second != names.end(); ++second) {
            bool even_fails = false, large_even_passes = false, uneven_passes = false, round_fails = false;
            for (const Outcome* outcome : outcomes) {
                const Sizes& sizes = outcome->trial->info.sizes;
                const bool even = sizes.at(first->first) == sizes.at(second->first);
                const bool failed = outcome->status == Status::failed;
                even_fails |= even && failed;
                large_even_passes |= even && !failed && sizes.at(first->first) > 1;
                uneven_passes |= !even && !failed;
                round_fails |= failed && std::all_of(sizes.begin(), sizes.end(),
                                                     [](const auto& size) { return size.second % 32 == 0; });
            }
            if (even_fails || !large_even_passes || (uneven_passes && !round_fails)) continue;
            return true;
        }
    }
    return false;
}

std::optional<Diagnosis> explain_values(std::span<const OutputDiff> cases, const Assignment& assignment,
                                        const Oracle& oracle) {
    constexpr std::size_t most_tried = 6;
    std::size_t tried = 0;
    for (const OutputDiff& marked : cases) {
        if (marked.count(Cell::wrong) < 3 || marked.trial->bytes > 1e6) continue;
        if (auto found = rival_formula(marked, assignment, oracle)) return found;
        if (++tried == most_tried) break;
    }
    return {};
}

}  // namespace

std::vector<Diagnosis> diagnose(Cause cause, const std::string& output, const std::vector<Outcome>& outcomes,
                                const Assignment& assignment, const Oracle& oracle) {
    std::vector<const Outcome*> evidence;
    std::vector<OutputDiff> cases;
    for (const Outcome& outcome : outcomes) {
        const Trial& trial = *outcome.trial;
        if (!trial.whole() || trial.secret || outcome.status < Status::passed) continue;
        evidence.push_back(&outcome);
        for (const Expectation& expected : trial.outputs) {
            if (expected.name == output && outcome.got.contains(output))
                cases.emplace_back(trial, expected, outcome.got.at(output));
        }
    }
    if (cases.empty()) return {};
    std::stable_sort(cases.begin(), cases.end(), [](const OutputDiff& left, const OutputDiff& right) {
        return left.trial->bytes < right.trial->bytes;
    });

    if (cause == Cause::wrong_values) {
        if (const auto rival = explain_values(cases, assignment, oracle)) return {*rival};
        if (only_the_border(cases)) return {Diagnosis{Pattern::only_border}};
    }
    std::vector<Diagnosis> diagnoses;
    if (only_uneven_shapes(evidence)) diagnoses.push_back({Pattern::only_uneven_shapes});
    if (cause == Cause::unwritten_elements) {
        if (const auto pattern = unwritten_pattern(cases)) diagnoses.push_back(*pattern);
    }
    return diagnoses;
}

}  // namespace kgrade
