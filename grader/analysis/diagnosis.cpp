#include "analysis/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"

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
std::string only_uneven_shapes(const std::vector<const Outcome*>& outcomes) {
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
            return "Only non-square shapes fail, so somewhere one size stands in for another: in a row length, a guard "
                   "or the grid.";
        }
    }
    return {};
}

std::string explain_values(std::span<const OutputDiff> cases, const Assignment& assignment, const Oracle& oracle) {
    constexpr std::size_t most_tried = 6;
    std::size_t tried = 0;
    for (const OutputDiff& marked : cases) {
        if (marked.count(Cell::wrong) < 3 || marked.trial->bytes > 1e6) continue;
        if (std::string found = rival_formula(marked, assignment, oracle); !found.empty()) return found;
        if (++tried == most_tried) break;
    }
    return {};
}

void advise(std::vector<Outcome>& outcomes, FindingKind kind, const std::string& output, const std::string& advice) {
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) {
            if (finding.kind == kind && finding.advice.empty() && contains(finding.message, " " + output + "["))
                finding.advice = advice;
        }
    }
}

void draw(Outcome& outcome, const OutputDiff& marked) {
    const auto about = std::find_if(outcome.findings.rbegin(), outcome.findings.rend(), [&](const Finding& finding) {
        return (finding.kind == FindingKind::mismatch || finding.kind == FindingKind::unwritten_output) &&
               contains(finding.message, " " + marked.output->name + "[");
    });
    if (about != outcome.findings.rend()) about->detail = error_map(marked);
}

}  // namespace

void diagnose(std::vector<Outcome>& outcomes, const Assignment& assignment, const Oracle& oracle) {
    std::vector<const Outcome*> evidence;
    for (const Outcome& outcome : outcomes) {
        if (outcome.trial->whole() && !outcome.trial->secret && outcome.status >= Status::passed)
            evidence.push_back(&outcome);
    }
    for (std::size_t output = 0; !evidence.empty() && output < evidence[0]->trial->outputs.size(); ++output) {
        const std::string& name = evidence[0]->trial->outputs[output].name;
        std::vector<OutputDiff> cases;
        for (Outcome& outcome : outcomes) {
            if (!outcome.got.contains(name)) continue;
            OutputDiff marked(*outcome.trial, outcome.trial->outputs[output], outcome.got.at(name));
            draw(outcome, marked);
            if (!outcome.trial->secret) cases.push_back(std::move(marked));
        }
        if (cases.empty()) continue;
        std::stable_sort(cases.begin(), cases.end(), [](const OutputDiff& left, const OutputDiff& right) {
            return left.trial->bytes < right.trial->bytes;
        });
        const std::string uneven = only_uneven_shapes(evidence);
        const std::string border = only_the_border(cases)
                                       ? fmt::format(
                                             "Only the border of {} is wrong; its inside is right. Look at what "
                                             "happens where a neighbour or a thread falls outside.",
                                             name)
                                       : "";
        std::string values = explain_values(cases, assignment, oracle);
        if (values.empty()) values = border.empty() ? uneven : border;
        advise(outcomes, FindingKind::mismatch, name, values);
        advise(outcomes, FindingKind::unwritten_output, name, std::string(trim(uneven + " " + explain_gaps(cases))));
    }
}

}  // namespace kgrade
