#include "judge/source_faults.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_reruns = 3;
/// Unoptimised code is slow, and a fault that is so far in is not worth the wait.
constexpr std::uint64_t rerun_limit_divisor = 10;

bool is_bad_access(const Finding& finding) {
    if (finding.severity != Severity::error || !finding.subject.actor) return false;
    return finding.kind == FindingKind::out_of_bounds || finding.kind == FindingKind::misaligned ||
           finding.kind == FindingKind::input_modified || finding.kind == FindingKind::host_pointer;
}

/// What undefined behaviour in a kernel may turn into.
bool may_hide_a_fault(const Finding& finding) {
    if (finding.severity != Severity::error) return false;
    return is_bad_access(finding) || finding.kind == FindingKind::mismatch || finding.kind == FindingKind::precision ||
           finding.kind == FindingKind::uninitialized || finding.cause == Cause::unwritten_elements ||
           finding.cause == Cause::trap || finding.cause == Cause::endless_loop;
}

/// For each such finding, the easiest case that shows it. They come in the order of running.
std::vector<Outcome*> outcomes_to_rerun(std::vector<Outcome>& outcomes) {
    std::vector<Outcome*> candidates;
    for (Outcome& outcome : outcomes) {
        if (outcome.status == Status::failed && outcome.launches > 0) candidates.push_back(&outcome);
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Outcome* left, const Outcome* right) { return makes_better_example(*left, *right); });

    std::set<std::pair<FindingKind, SourceLine>> covered;
    std::vector<Outcome*> chosen;
    for (Outcome* outcome : candidates) {
        const std::size_t covered_before = covered.size();
        for (const Finding& finding : outcome->findings) {
            if (may_hide_a_fault(finding)) covered.emplace(finding.kind, finding.where);
        }
        if (covered.size() > covered_before && chosen.size() < most_reruns) chosen.push_back(outcome);
    }
    std::sort(chosen.begin(), chosen.end());
    return chosen;
}

bool is_same_access(const Finding& left, const Finding& right) {
    if (!is_bad_access(left) || !is_bad_access(right) || left.kind != right.kind) return false;
    const Storage left_storage = left.subject.storage.value_or(Storage{});
    const Storage right_storage = right.subject.storage.value_or(Storage{});
    return left_storage.kind == right_storage.kind && left_storage.name == right_storage.name;
}

bool has_at_same_line(const std::vector<Finding>& findings, const Finding& wanted) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        return finding.severity == Severity::error && finding.kind == wanted.kind && finding.where == wanted.where;
    });
}

void move_access(std::vector<Outcome>& outcomes, const Finding& moved, const SourceLine& written_at) {
    for (Outcome& outcome : outcomes) {
        for (Finding& finding : outcome.findings) {
            if (is_same_access(finding, moved) && finding.where == moved.where) finding.where = written_at;
        }
    }
}

/// `plain` is what the unoptimised build showed in the case of `failed`. Its alignments, races and running time are not
/// those of the real build, so they are never taken as new faults.
void take_faults(std::vector<Outcome>& outcomes, Outcome& failed, const std::vector<Finding>& plain) {
    std::vector<Finding>& known = failed.findings;
    std::vector<Finding> unseen;
    for (const Finding& fault : plain) {
        if (fault.severity != Severity::error || fault.where.line == 0 || has_at_same_line(known, fault)) continue;
        const auto is_moved = [&](const Finding& one) {
            return is_same_access(one, fault) && !has_at_same_line(plain, one);
        };
        const auto moved = std::find_if(known.begin(), known.end(), is_moved);
        const bool is_unseen_unset = fault.kind == FindingKind::uninitialized && !has_kind(known, fault.kind);
        if (moved != known.end()) {
            move_access(outcomes, Finding(*moved), fault.where);
        } else if (fault.kind == FindingKind::out_of_bounds || is_unseen_unset) {
            unseen.push_back(fault);
        }
    }
    known.insert(known.begin(), unseen.begin(), unseen.end());
}

}  // namespace

bool has_bad_access(const std::vector<Finding>& findings) { return std::ranges::any_of(findings, is_bad_access); }

void move_accesses_as_written(std::vector<Finding>& known, const std::vector<Finding>& plain) {
    for (Finding& finding : known) {
        if (has_at_same_line(plain, finding)) continue;
        const auto is_that_access = [&](const Finding& fault) {
            return is_same_access(finding, fault) && finding.subject.element == fault.subject.element &&
                   fault.where.line != 0 && !has_at_same_line(known, fault);
        };
        const auto written = std::ranges::find_if(plain, is_that_access);
        if (written != plain.end()) finding.where = written->where;
    }
}

std::optional<Program> name_faults_as_written(std::vector<Outcome>& outcomes, const DeviceRun& run,
                                              const ProgramBuilder& builder) {
    const std::vector<Outcome*> failed = outcomes_to_rerun(outcomes);
    if (failed.empty()) return std::nullopt;
    std::vector<Trial> trials;
    trials.reserve(failed.size());
    for (const Outcome* outcome : failed) trials.push_back(*outcome->trial);
    SessionSetup setup = run.setup;
    setup.instruction_limit /= rerun_limit_divisor;

    try {
        std::optional<Program> program = builder.unoptimised(*run.programs.submission);
        if (!program) return std::nullopt;
        const std::vector<Outcome> reruns = run_on_emulator({.problem = run.problem,
                                                             .trials = trials,
                                                             .policy = run.policy,
                                                             .workers = run.workers,
                                                             .setup = setup,
                                                             .programs = {.submission = &*program}});
        for (std::size_t i = 0; i < failed.size(); ++i) take_faults(outcomes, *failed[i], reruns.at(i).findings);
        return program;
    } catch (const MachineError&) {
        // The verdict stands without this.
        throw_if_interrupted();
        return std::nullopt;
    }
}

}  // namespace kgrade
