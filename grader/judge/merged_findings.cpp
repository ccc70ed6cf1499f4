#include "judge/merged_findings.hpp"

#include <algorithm>
#include <tuple>

namespace kgrade {
namespace {

bool is_wrong_value(const Finding& finding) {
    return finding.kind == FindingKind::mismatch || finding.kind == FindingKind::precision;
}

bool is_unwritten(const Finding& finding) { return finding.kind == FindingKind::unwritten_output; }

bool is_symptom(const Finding& finding) { return is_wrong_value(finding) || is_unwritten(finding); }

Cause cause_of_wrong_values(const std::vector<Outcome>& outcomes) {
    Cause cause = Cause::wrong_values;
    for (const Outcome& outcome : outcomes) {
        if (outcome.has_gross_error) return Cause::wrong_values;
        if (has_kind(outcome.findings, FindingKind::precision)) cause = Cause::coarse_values;
    }
    return cause;
}

/// One cause for all of the submission: small errors beside gross ones are the same bug, not a second.
void unify_wrong_values(std::vector<Outcome>& outcomes) {
    const Cause cause = cause_of_wrong_values(outcomes);
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) {
            if (!is_wrong_value(finding)) continue;
            finding.cause = cause;
            finding.kind = kind_of(cause);
        }
    }
}

bool did_nothing(const Outcome& outcome) {
    if (outcome.launches > 0 || outcome.status == Status::passed) return false;
    return std::all_of(outcome.findings.begin(), outcome.findings.end(), is_unwritten);
}

/// A solve that does nothing fails every case for one reason.
void unify_untouched_stub(std::vector<Outcome>& outcomes) {
    if (!std::all_of(outcomes.begin(), outcomes.end(), did_nothing)) return;
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) finding = {Cause::no_kernel_launched};
    }
}

/// A finding speaks of the first case that shows it: a public one, one made for reading if any, and the smallest.
bool makes_better_example(const Outcome& left, const Outcome& right) {
    const auto rank = [](const Trial& trial) {
        const bool hard_to_read = !trial.info.whole;  // Its values are not whole numbers.
        return std::tuple(trial.secret, hard_to_read, trial.bytes);
    };
    return rank(*left.trial) < rank(*right.trial);
}

bool same_fault(const Finding& left, const Finding& right) {
    if (left.kind != right.kind || left.severity != right.severity || left.where != right.where) return false;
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

/// The gravest first, and causes before their symptoms.
bool is_read_earlier(const Finding& left, const Finding& right) {
    return std::tuple(left.severity, is_symptom(left)) < std::tuple(right.severity, is_symptom(right));
}

}  // namespace

void add_merged_findings(std::vector<Finding>& findings, std::vector<Outcome> outcomes) {
    constexpr std::size_t most_findings = 30;
    unify_wrong_values(outcomes);
    unify_untouched_stub(outcomes);

    std::stable_sort(outcomes.begin(), outcomes.end(), makes_better_example);
    std::vector<Finding> merged;
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) fold(merged, std::move(finding), *outcome.trial);
    }
    findings.insert(findings.end(), merged.begin(), merged.end());
    std::stable_sort(findings.begin(), findings.end(), is_read_earlier);
    if (findings.size() > most_findings) findings.resize(most_findings);
}

}  // namespace kgrade
