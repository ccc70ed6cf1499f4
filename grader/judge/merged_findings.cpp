#include "judge/merged_findings.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "result/order.hpp"
#include "result/runtime_parts.hpp"

namespace kgrade {
namespace {

bool is_wrong_value(const Finding& finding) {
    return finding.cause == Cause::wrong_values || finding.cause == Cause::coarse_values;
}

bool is_unwritten(const Finding& finding) { return finding.kind == FindingKind::unwritten_output; }

std::string output_of(const Finding& symptom) { return symptom.subject.storage.value_or(Storage{}).name; }

/// The outputs that have errors of precision, and no gross one.
std::set<std::string> only_coarse_outputs(const std::vector<Outcome>& outcomes, bool with_hidden) {
    std::set<std::string> grossly_wrong;
    std::set<std::string> coarse;
    for (const Outcome& outcome : outcomes) {
        if (outcome.trial->info.hidden && !with_hidden) continue;
        grossly_wrong.insert(outcome.grossly_wrong.begin(), outcome.grossly_wrong.end());
        for (const Finding& finding : outcome.findings) {
            if (finding.kind == FindingKind::precision) coarse.insert(output_of(finding));
        }
    }
    for (const std::string& output : grossly_wrong) coarse.erase(output);
    return coarse;
}

/// One cause for each output: small errors beside gross ones are the same bug, not a second. What is said of a public
/// case tells nothing of the hidden ones.
void unify_wrong_values(std::vector<Outcome>& outcomes) {
    const std::set<std::string> in_public = only_coarse_outputs(outcomes, false);
    const std::set<std::string> in_all = only_coarse_outputs(outcomes, true);
    for (Outcome& outcome : outcomes) {
        const std::set<std::string>& only_coarse = outcome.trial->info.hidden ? in_all : in_public;
        for (Finding& finding : outcome.findings) {
            if (!is_wrong_value(finding)) continue;
            finding.cause = only_coarse.contains(output_of(finding)) ? Cause::coarse_values : Cause::wrong_values;
            finding.kind = kind_of(finding.cause);
        }
    }
}

bool did_nothing(const Outcome& outcome) {
    if (outcome.launches > 0) return false;
    if (outcome.operations == 0) return std::ranges::all_of(outcome.findings, is_about_output);
    return outcome.status != Status::passed && std::ranges::all_of(outcome.findings, is_unwritten);
}

bool same_fault(const Finding& left, const Finding& right) {
    if (left.kind != right.kind || left.severity != right.severity) return false;
    // Either side of a race may be met first.
    if (left.kind == FindingKind::race && left.where == right.related && left.related == right.where) return true;
    if (left.where != right.where) return false;
    if (is_about_output(left)) return output_of(left) == output_of(right);
    if (left.kind != FindingKind::unsupported) return true;
    // Each thing that is missing is named, even where several share a line.
    return left.cause == right.cause && evidence_of<EmulatorGap>(left) == evidence_of<EmulatorGap>(right);
}

void fold(std::vector<Finding>& findings, Finding finding, const Trial& trial) {
    const std::string& name = trial.info.name;
    for (Finding& earlier : findings) {
        if (!same_fault(earlier, finding)) continue;
        std::vector<std::string>& cases = earlier.cases;
        if (std::find(cases.begin(), cases.end(), name) == cases.end()) cases.push_back(name);
        return;
    }
    finding.cases = {name};
    finding.hidden = trial.secret;
    findings.push_back(std::move(finding));
}

/// The build has named every call that the runtime lacks. The first of each part stands for the others, and for the
/// news that one was reached.
void tell_missing_calls_once(std::vector<Finding>& findings) {
    const auto is_missing_call = [](const Finding& finding) { return finding.cause == Cause::missing_runtime_call; };
    if (std::ranges::none_of(findings, is_missing_call)) return;
    std::set<RuntimePart> told;
    std::vector<Finding> kept;
    for (Finding& finding : findings) {
        if (finding.cause == Cause::unsupported_call_reached) continue;
        const std::optional<RuntimePart> part = part_of_runtime(evidence_of<Quote>(finding).text);
        if (is_missing_call(finding) && part && !told.insert(*part).second) continue;
        kept.push_back(std::move(finding));
    }
    findings = std::move(kept);
}

}  // namespace

void unify_untouched_stub(std::vector<Outcome>& outcomes) {
    const auto shows_nothing = [](const Outcome& outcome) { return outcome.findings.empty(); };
    if (!std::ranges::all_of(outcomes, did_nothing) || std::ranges::all_of(outcomes, shows_nothing)) return;
    for (Outcome& outcome : outcomes) {
        if (outcome.status == Status::passed) outcome.status = Status::failed;
        if (outcome.status == Status::failed) outcome.findings = {{Cause::no_kernel_launched}};
    }
}

void add_merged_findings(std::vector<Finding>& findings, std::vector<Outcome> outcomes) {
    unify_wrong_values(outcomes);

    std::stable_sort(outcomes.begin(), outcomes.end(), makes_better_example);
    std::vector<Finding> merged;
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) fold(merged, std::move(finding), *outcome.trial);
    }
    findings.insert(findings.end(), merged.begin(), merged.end());
    tell_missing_calls_once(findings);
    put_causes_first(findings);
}

}  // namespace kgrade
