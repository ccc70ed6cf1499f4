#include "analysis/explain.hpp"

#include <algorithm>

#include "analysis/diagnosis.hpp"
#include "analysis/next_step.hpp"
#include "analysis/output_diff.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// The map of the run that the finding speaks of.
std::optional<ErrorMap> map_for(const Finding& finding, const std::string& output,
                                const std::vector<Outcome>& outcomes) {
    for (const Outcome& outcome : outcomes) {
        const Trial& trial = *outcome.trial;
        if (trial.info.name != finding.cases.at(0) || trial.secret != finding.hidden) continue;
        if (!outcome.got.contains(output)) continue;
        const auto expected = std::find_if(trial.outputs.begin(), trial.outputs.end(),
                                           [&](const Expectation& one) { return one.name == output; });
        const OutputDiff diff(trial, *expected, outcome.got.at(output));
        // Where a run has both faults, one map serves the two.
        if (finding.cause == Cause::unwritten_elements && diff.count(Cell::wrong) > 0) return std::nullopt;
        return error_map(diff);
    }
    return std::nullopt;
}

}  // namespace

Result explain(const Problem& problem, const Judgement& judgement) {
    Result result = judgement.result;
    for (Finding& finding : result.findings) {
        auto* wrong = finding.evidence.find<WrongOutput>();
        if (wrong == nullptr || !finding.subject.storage || finding.cause == Cause::coarse_values) continue;
        const std::string& output = finding.subject.storage->name;
        try {
            wrong->map = map_for(finding, output, judgement.outcomes);
            wrong->diagnoses = diagnose(finding.cause, output, judgement.outcomes, problem);
        } catch (const std::exception&) {
            // The finding stands without them.
            throw_if_interrupted();
        }
    }
    add_next_step(result, problem.assignment());
    return result;
}

}  // namespace kgrade
