#include "analysis/explain.hpp"

#include <exception>

#include "analysis/diagnosis.hpp"
#include "analysis/error_map.hpp"
#include "analysis/output_diff.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// The map of the run that the finding speaks of. A case runs on up to two devices, which may go wrong in different
/// ways.
std::optional<ErrorMap> map_for(const Finding& finding, const Argument& output, const std::vector<Outcome>& outcomes) {
    const Cell fault = finding.cause == Cause::unwritten_elements ? Cell::unwritten : Cell::wrong;
    for (const Outcome& outcome : outcomes) {
        const Trial& trial = *outcome.trial;
        if (trial.info.name != finding.cases.at(0) || trial.secret != finding.hidden) continue;
        const std::optional<OutputDiff> diff = diff_of(outcome, output.name);
        if (!diff || diff->count(fault) == 0) continue;
        // Where a run has both faults, one map serves the two.
        if (fault == Cell::unwritten && diff->count(Cell::wrong) > 0) return std::nullopt;
        return error_map(*diff, output);
    }
    return std::nullopt;
}

}  // namespace

Result explain(const Problem& problem, const Judgement& judgement) {
    Result result = judgement.result;
    for (Finding& finding : result.findings) {
        auto* wrong = finding.evidence.find<WrongOutput>();
        if (wrong == nullptr || !finding.subject.storage || finding.cause == Cause::coarse_values) continue;
        try {
            const Argument& output = problem.assignment().argument(finding.subject.storage->name);
            wrong->map = map_for(finding, output, judgement.outcomes);
            wrong->diagnoses = diagnose(finding.cause, output, judgement.outcomes, problem);
        } catch (const std::exception&) {
            // The finding stands without them.
            throw_if_interrupted();
        }
    }
    return result;
}

}  // namespace kgrade
