#include "judge/record.hpp"

#include <algorithm>
#include <set>

namespace kgrade {
namespace {

constexpr std::size_t most_findings = 30;

bool is_symptom(const Finding& finding) {
    const FindingKind kind = finding.kind;
    return kind == FindingKind::mismatch || kind == FindingKind::precision || kind == FindingKind::unwritten_output;
}

bool same_fault(const Finding& left, const Finding& right) {
    if (left.kind != right.kind || left.severity != right.severity || left.where != right.where) return false;
    if (left.kind != FindingKind::unsupported) return true;
    // Each thing that is missing is named, even where several share a line.
    return left.cause == right.cause && evidence_of<EmulatorGap>(left) == evidence_of<EmulatorGap>(right);
}

void fold(std::vector<Finding>& findings, Finding finding, const Trial& trial) {
    const auto earlier =
        std::find_if(findings.begin(), findings.end(), [&](const Finding& one) { return same_fault(one, finding); });
    if (earlier == findings.end()) {
        finding.cases = {trial.info.name};
        finding.hidden = trial.secret;
        findings.push_back(std::move(finding));
    } else if (std::find(earlier->cases.begin(), earlier->cases.end(), trial.info.name) == earlier->cases.end()) {
        earlier->cases.push_back(trial.info.name);
    }
}

/// One kind for the whole submission: small errors beside gross ones are the same bug, not a second.
void settle_precision(std::vector<Outcome>& outcomes) {
    const auto any = [&](auto holds) { return std::any_of(outcomes.begin(), outcomes.end(), holds); };
    const bool rounding = !any([](const Outcome& one) { return one.gross; }) &&
                          any([](const Outcome& one) { return has_kind(one.findings, FindingKind::precision); });
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) {
            if (finding.kind != FindingKind::mismatch && finding.kind != FindingKind::precision) continue;
            finding.cause = rounding ? Cause::coarse_values : Cause::wrong_values;
            finding.kind = kind_of(finding.cause);
        }
    }
}

/// A solve that does nothing fails every case for one reason.
void settle_untouched_stub(std::vector<Outcome>& outcomes) {
    for (const Outcome& outcome : outcomes) {
        const auto only_unwritten = [](const Finding& finding) {
            return finding.kind == FindingKind::unwritten_output;
        };
        if (outcome.launches > 0 || outcome.status == Status::passed ||
            !std::all_of(outcome.findings.begin(), outcome.findings.end(), only_unwritten))
            return;
    }
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) {
            finding = {Cause::no_kernel_launched};
        }
    }
}

void record_case(Result& result, const Assignment& assignment, const std::vector<const Outcome*>& runs) {
    const Case& info = runs.front()->trial->info;
    CaseResult one{info.name, Verdict::not_graded, assignment.describe(info.sizes), info.hidden};
    // Each trial takes its strongest status over the devices, and the case needs all of its trials to pass.
    std::map<const Trial*, Status> statuses;
    for (const Outcome* run : runs) {
        Status& status = statuses.try_emplace(run->trial, run->status).first->second;
        status = std::max(status, run->status);
        if (one.printed.empty()) one.printed = run->printed;
        if (run->timing) one.timing = run->timing;
        if (run->speed_obstacle) result.speed_obstacle = run->speed_obstacle;
    }
    const auto any = [&](Status status) {
        return std::any_of(statuses.begin(), statuses.end(), [&](const auto& entry) { return entry.second == status; });
    };
    if (any(Status::failed)) {
        one.verdict = Verdict::fail;
    } else if (any(Status::launches_only)) {
        if (!info.hidden) result.needs_gpu.push_back(info.name);
        return;
    } else if (!any(Status::unsupported)) {
        one.too_slow = any(Status::too_slow);
        if (!one.too_slow) one.verdict = Verdict::pass;
    }
    result.cases.push_back(std::move(one));
}

void record_checks(Result& result, const std::vector<Outcome>& outcomes) {
    // Only those that ran on every case that the emulator took to its end.
    bool first = true;
    for (const Outcome& outcome : outcomes) {
        if (!outcome.trial->whole() || outcome.checks.empty()) continue;
        if (std::exchange(first, false)) result.checks = outcome.checks;
        std::erase_if(result.checks, [&](Check check) {
            return std::count(outcome.checks.begin(), outcome.checks.end(), check) == 0;
        });
    }
}

/// Only where every small case ran to its end is a technique that was not seen known to be missing.
void record_missing_techniques(Result& result, const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    std::set<Technique> seen;
    bool any_passed = false;
    for (const Outcome& outcome : outcomes) {
        seen.insert(outcome.techniques.begin(), outcome.techniques.end());
        any_passed |= outcome.status == Status::passed;
    }
    const bool unjudged = std::any_of(outcomes.begin(), outcomes.end(),
                                      [](const Outcome& one) { return one.status == Status::unsupported; });
    for (const Technique technique : assignment.required_techniques) {
        if (seen.contains(technique) || !any_passed) continue;

        if (unjudged) {
            result.not_graded = {.reason = NotGraded::Reason::technique_unseen, .technique = technique};
        } else {
            result.findings.push_back({.cause = Cause::missing_technique, .evidence = technique});
        }
    }
}

void record_profile(Result& result, const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    const auto rank = [](const Outcome& one) {
        // On a small ragged shape the edges, not the kernel's design, would set the counts.
        const Sizes& sizes = one.trial->info.sizes;
        const bool round =
            std::all_of(sizes.begin(), sizes.end(), [](const auto& size) { return size.second % 16 == 0; });
        return std::tuple(!one.profiles.empty() && !one.trial->secret, one.trial->info.scale == Scale::timed, round,
                          one.trial->flops);
    };
    const auto best =
        std::max_element(outcomes.begin(), outcomes.end(),
                         [&](const Outcome& left, const Outcome& right) { return rank(left) < rank(right); });
    if (best == outcomes.end() || !std::get<0>(rank(*best))) return;
    result.profiles = best->profiles;
    result.profiled_large = !best->trial->whole();
    result.profiled_sizes = assignment.describe(best->trial->info.sizes);
}

}  // namespace

void record_outcomes(Result& result, const Assignment& assignment, std::vector<Outcome> outcomes) {
    settle_precision(outcomes);
    settle_untouched_stub(outcomes);
    record_checks(result, outcomes);
    record_missing_techniques(result, assignment, outcomes);
    record_profile(result, assignment, outcomes);

    std::vector<std::string> names;
    for (const Outcome& outcome : outcomes) {
        const std::string& name = outcome.trial->info.name;
        if (std::find(names.begin(), names.end(), name) != names.end()) continue;
        names.push_back(name);
        std::vector<const Outcome*> runs;
        for (const Outcome& other : outcomes) {
            if (other.trial->info.name == name) runs.push_back(&other);
        }
        record_case(result, assignment, runs);
    }

    // A finding speaks of the first case that shows it: a public one, the smallest, and one made for reading if any.
    const auto rank = [](const Outcome& one) {
        return std::tuple(one.trial->secret, !one.trial->info.whole, one.trial->bytes);
    };
    std::stable_sort(outcomes.begin(), outcomes.end(),
                     [&](const Outcome& left, const Outcome& right) { return rank(left) < rank(right); });
    std::vector<Finding> findings;
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) fold(findings, std::move(finding), *outcome.trial);
    }
    result.findings.insert(result.findings.end(), findings.begin(), findings.end());
    // Causes before their symptoms.
    std::stable_sort(result.findings.begin(), result.findings.end(), [](const Finding& left, const Finding& right) {
        return std::pair(left.severity, is_symptom(left)) < std::pair(right.severity, is_symptom(right));
    });
    if (result.findings.size() > most_findings) result.findings.resize(most_findings);
}

}  // namespace kgrade
