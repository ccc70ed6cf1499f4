#include "analysis/explain.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include "analysis/diagnosis.hpp"
#include "analysis/error_map.hpp"
#include "analysis/output_diff.hpp"
#include "clues/arguments.hpp"
#include "result/order.hpp"
#include "result/signs.hpp"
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

void add_map_and_diagnosis(const Finding& finding, WrongOutput& wrong, const Problem& problem,
                           const std::vector<Outcome>& outcomes) {
    try {
        const Argument& output = problem.assignment().argument(finding.subject.storage.value().name);
        wrong.map = map_for(finding, output, outcomes);
        wrong.diagnoses = diagnose(finding.cause, output, outcomes, problem);
    } catch (const std::exception&) {
        // The finding stands without them.
        throw_if_interrupted();
    }
}

std::shared_ptr<const Story> story_for(const Finding& finding, const Stories& stories) {
    const Mark mark = finding.cause == Cause::unwritten_elements ? Mark::unwritten : Mark::wrong;
    for (const std::shared_ptr<const Story>& story : stories.of_faults) {
        const bool is_of_output = story->element.storage.name == finding.subject.storage.value().name;
        if (is_of_output && story->mark == mark && !finding.hidden) return story;
    }
    return nullptr;
}

/// Whether it also accounts for any bad access, race or unset value that goes with it.
bool is_root(const Slip& slip) {
    using Kind = Slip::Kind;
    const auto is = [&](Kind kind) { return slip.kind == kind; };
    if (slip.displacement || slip.misstep) return true;
    if (std::ranges::any_of(
            std::array{Kind::short_transfer, Kind::left_behind, Kind::copy_too_early, Kind::copy_too_late,
                       Kind::copy_replaced, Kind::ties_collide, Kind::tail_misplaced, Kind::row_length},
            is))
        return true;
    // A count that is left over goes on into indices.
    if (slip.kind == Slip::Kind::earlier_call) return true;
    if (slip.kind == Slip::Kind::index_collides) return !slip.unused_index.empty();
    if (slip.kind != Slip::Kind::term_repeated || !slip.other) return false;
    return slip.other->where == slip.deed.where && slip.other->actor.value().block != slip.deed.actor.value().block;
}

/// With no slip, it points at the line that made the value.
void point_at(const Story& story, Finding& finding, const Submission& submission) {
    if (!story.slip && !story.working) return;
    finding.where = story.slip ? story.slip->deed.where : story.worker.value().where;
    finding.source = submission.line_text(finding.where);
    finding.is_root = story.slip && is_root(*story.slip);
}

}  // namespace

Result explain(const Problem& problem, const Judgement& judgement, const StoryWishes& wishes) {
    return explain(problem, judgement, tell_stories(problem, judgement.outcomes, judgement.rerun.get(), wishes));
}

Result explain(const Problem& problem, const Judgement& judgement, const Stories& stories) {
    Result result = judgement.result;
    result.traced_case = stories.whole_case;
    result.element = stories.element;
    for (Finding& finding : result.findings) {
        auto* wrong = finding.evidence.find<WrongOutput>();
        if (wrong == nullptr || !finding.subject.storage) continue;
        if (finding.cause != Cause::coarse_values) add_map_and_diagnosis(finding, *wrong, problem, judgement.outcomes);
        // Under swapped sizes, a story would show only one of the indices that they spoil.
        if (!wrong->diagnoses.empty()) {
            finding.is_root = true;
            const Diagnosis& swap = wrong->diagnoses[0];
            if (judgement.rerun) {
                point_at_swapped_sizes(finding, swap.size, swap.other_size, judgement.rerun->submission(),
                                       problem.assignment());
            }
            continue;
        }
        wrong->story = story_for(finding, stories);
        if (wrong->story && judgement.rerun) point_at(*wrong->story, finding, judgement.rerun->submission());
    }
    // The length of a row is only one of the things that swapped sizes spoil.
    const auto has_swap = [](const Finding& one) { return !evidence_of<WrongOutput>(one).diagnoses.empty(); };
    if (std::ranges::any_of(result.findings, has_swap)) {
        for (Finding& gap : result.findings) gap.is_root = gap.is_root && !has_slip(gap);
    }
    // Equal keys are the reason for what the race alone shows.
    const auto has_ties = [](const Finding& one) {
        return has_slip(one) && slip_of(one)->kind == Slip::Kind::ties_collide;
    };
    if (std::ranges::any_of(result.findings, has_ties)) {
        for (Finding& race : result.findings) {
            if (race.clue && race.clue->sign == Sign::collision_leaves_hole) race.is_root = false;
        }
    }
    put_causes_first(result.findings);
    return result;
}

}  // namespace kgrade
