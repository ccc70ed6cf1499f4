#include "judge/case_checker.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "judge/output_check.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

bool is_slowness(const Finding& finding) {
    return finding.kind == FindingKind::timeout || finding.cause == Cause::operation_limit ||
           finding.cause == Cause::runtime_call_limit;
}

bool is_other_error(const Finding& finding) { return finding.severity == Severity::error && !is_slowness(finding); }

/// An in/out array that nothing wrote is wrong, and not unwritten.
bool shows_work_undone(const Finding& finding) {
    return finding.kind == FindingKind::unwritten_output || finding.cause == Cause::checker_objects ||
           evidence_of<WrongOutput>(finding).unchanged;
}

bool any_has_elements(const Arrays& arrays) {
    const auto has_elements = [](const auto& named) { return !named.second.shape.empty() && named.second.count() > 0; };
    return std::ranges::any_of(arrays, has_elements);
}

/// Of a launch with no blocks, only the output tells whether it was meant to run. But a case has a size of 0 to see
/// that there is no such launch: on the real runtime, it leaves an error for the caller.
void blame_empty_launches(std::vector<Finding>& findings, const Trial& trial) {
    const bool work_is_undone = std::ranges::any_of(findings, shows_work_undone);
    const std::optional<std::string> zero = trial.size_of_zero();
    // Beside the empty array there may be work, whose grid was rounded down.
    const bool comes_of_zero = zero && !(work_is_undone && any_has_elements(trial.inputs));
    for (Finding& finding : findings) {
        if (finding.cause != Cause::empty_grid) continue;
        if (work_is_undone || comes_of_zero) finding.severity = Severity::error;
        if (!comes_of_zero) continue;
        finding.cause = Cause::launch_for_no_elements;
        finding.evidence = Quote{*zero};
    }
}

/// The device has counted only the work that came, which is not all if the call ended early or a launch was refused.
void settle_shortfalls(std::vector<Finding>& findings, const CallResult& call) {
    const auto is_shortfall = [](const Finding& finding) { return finding.cause == Cause::output_out_of_reach; };
    if (call.end != CallEnd::returned || call.operations == 0 || has_error(findings)) {
        std::erase_if(findings, is_shortfall);
    }
    for (Finding& finding : findings) {
        if (is_shortfall(finding)) finding.severity = Severity::error;
    }
}

void charge_slowness_to_speed(std::vector<Finding>& findings) {
    for (Finding& finding : findings) {
        if (!is_slowness(finding)) continue;
        finding.severity = Severity::warning;
        finding.costs_speed_only = true;
    }
}

/// Also settles how severe the findings are.
void settle_status(Outcome& outcome, const CallResult& call) {
    std::vector<Finding>& findings = outcome.findings;
    blame_empty_launches(findings, *outcome.trial);
    if (!has_error(findings)) {
        const bool unjudged = call.end == CallEnd::stopped || has_kind(call.seen.findings, FindingKind::unsupported);
        outcome.status = unjudged ? Status::unsupported : Status::passed;
        return;
    }
    const bool is_for_speed = outcome.trial->info.scale == Scale::timed;
    if (!is_for_speed || std::any_of(findings.begin(), findings.end(), is_other_error)) {
        outcome.status = Status::failed;
        return;
    }
    charge_slowness_to_speed(findings);
    outcome.status = Status::too_slow;
}

}  // namespace

CaseChecker::CaseChecker(SolveCaller& caller, const Problem& problem, UnseenValues& unseen, const Trial& trial,
                         CaseTerms terms)
    : caller_(caller), problem_(problem), unseen_(unseen), trial_(trial), terms_(terms) {
    arrange();
}

void CaseChecker::arrange() {
    caller_.arrange(trial_,
                    terms_.authority == Authority::reference ? BufferSet::with_reference : BufferSet::submission_only);
}

std::size_t CaseChecker::most_timed_runs() const {
    // They cross the socket twice, at about a second a gigabyte.
    constexpr std::uint64_t bulky_input_bytes = 256 * mebibyte;
    constexpr std::size_t runs_on_bulky_inputs = 3;
    if (caller_.has_host_output() && input_bytes(trial_) > bulky_input_bytes) return runs_on_bulky_inputs;
    const bool is_costly = caller_.has_host_output() || unseen_.is_costly(trial_, terms_.authority);
    return is_costly ? most_costly_runs : SIZE_MAX;
}

bool CaseChecker::left_outputs(const CallResult& call) {
    return call.end == CallEnd::returned && !has_kind(call.seen.findings, FindingKind::unsupported);
}

bool CaseChecker::has_elements_to_write() const {
    return std::ranges::any_of(trial_.outputs, [](const Expectation& one) { return element_count(one.shape) > 0; });
}

CheckedCall CaseChecker::check() {
    const CallResult call = caller_.call_submission(trial_.inputs, CallMode::checked, terms_.seconds);
    if (!left_outputs(call)) return concluded(observed(call), call, CallMode::checked);

    OutputCheck outputs(caller_, trial_);
    if (terms_.authority == Authority::reference) {
        const ReferenceRun reference =
            caller_.compare_with_reference(problem_, trial_, trial_.inputs, CallMode::checked);
        // A small trial has every value itself.
        if (!trial_.is_small()) outputs.adopt(trial_, reference);
    }
    outputs.fetch_for_settling();
    if (outputs.is_in_doubt()) {
        const CallResult again =
            caller_.call_submission(trial_.inputs, CallMode::checked, terms_.seconds, {.poison = Poison::second});
        if (!left_outputs(again)) return concluded(observed(again), again, CallMode::checked);
        outputs.settle_unwritten();
    }

    CheckedCall checked = observed(call);
    outputs.add_findings(checked.outcome);
    const bool found_fault = checked.outcome.findings.size() > call.seen.findings.size();
    if (found_fault && caller_.has_host_output() && call.launches > 0 && call.bytes_read_back == 0) {
        checked.outcome.findings.resize(call.seen.findings.size());
        checked.outcome.findings.push_back({Cause::nothing_read_back});
    } else if (found_fault && trial_.is_small()) {
        checked.outcome.got = std::move(outputs).fetched();
    }
    return concluded(std::move(checked), call, CallMode::checked);
}

CheckedCall CaseChecker::check_timed() {
    const Trial draw = next_draw();
    const CallResult call = caller_.call_submission(draw.inputs, CallMode::timed, terms_.seconds);
    CheckedCall checked = observed(call);
    if (checked.returned && !has_error(call.seen.findings)) checked.outcome.findings.clear();
    if (left_outputs(call)) check_fresh_outputs(checked, draw, CallMode::timed);
    return concluded(std::move(checked), call, CallMode::timed);
}

Outcome CaseChecker::check_launches() {
    const CallResult call = caller_.call_submission(trial_.inputs, CallMode::sampled, terms_.seconds);
    Outcome outcome = observed(call).outcome;
    std::vector<Finding>& findings = outcome.findings;
    // This one measures the emulator, and not a card.
    std::erase_if(findings, [](const Finding& finding) { return finding.cause == Cause::queued_work_limit; });
    settle_shortfalls(findings, call);
    const bool did_nothing = call.end == CallEnd::returned && call.operations == 0;
    if (did_nothing && has_elements_to_write()) findings.push_back({Cause::no_work_queued});
    if (left_outputs(call)) check_finished_elements(outcome, call.seen.finished);
    // Scratch is left half computed, so nothing may follow in the same process.
    caller_.restart();

    settle_status(outcome, call);
    if (outcome.status != Status::failed) outcome.status = Status::launches_only;
    outcome.printed.clear();
    return outcome;
}

void CaseChecker::check_finished_elements(Outcome& outcome, const std::vector<FinishedElements>& finished) {
    Trial part{.info = trial_.info};
    for (const Expectation& output : trial_.outputs) {
        if (output.is_judged_whole()) continue;
        for (const FinishedElements& elements : finished) {
            if (elements.output != output.name) continue;
            part.outputs.push_back(problem_.expectation_at(trial_, output, elements.indices));
        }
    }
    OutputCheck outputs(caller_, part);
    outputs.fetch();
    outputs.add_findings(outcome);
}

/// What the worker saw, before any output is looked at.
CheckedCall CaseChecker::observed(const CallResult& call) const {
    const Observations& seen = call.seen;
    Outcome outcome{
        .trial = &trial_,
        .findings = seen.findings,
        .profiles = seen.profiles,
        .warp_requests = seen.warp_requests,
        .checks = seen.checks,
        .techniques = seen.techniques,
        .launches = call.launches,
        .operations = call.operations,
    };
    if (!trial_.secret) outcome.printed = call.printed;
    return {
        .outcome = std::move(outcome),
        .times = {.milliseconds = seen.milliseconds.value_or(0),
                  .clock_ghz = seen.clock_ghz,
                  .copy_milliseconds = seen.copy_milliseconds},
        .host_seconds = call.host_seconds,
        .returned = call.end == CallEnd::returned,
    };
}

Trial CaseChecker::next_draw() {
    if (unseen_.is_shared(trial_, terms_.authority)) caller_.retire_worker();
    return unseen_.next(trial_, terms_.authority);
}

void CaseChecker::check_fresh_outputs(CheckedCall& checked, const Trial& draw, CallMode mode) {
    OutputCheck outputs(caller_, draw);
    if (terms_.authority == Authority::reference) {
        const ReferenceRun reference = caller_.compare_with_reference(problem_, trial_, draw.inputs, mode);
        checked.times.reference_milliseconds = reference.milliseconds;
        checked.times.reference_clock_ghz = reference.clock_ghz;
        outputs.adopt(trial_, reference);
    }
    outputs.fetch();
    outputs.add_findings(checked.outcome);
}

CheckedCall CaseChecker::concluded(CheckedCall checked, const CallResult& call, CallMode mode) {
    settle_status(checked.outcome, call);
    if (checked.outcome.status != Status::passed) return checked;
    if (std::optional<Finding> finding = find_host_work(checked, call, mode)) {
        checked.outcome.findings.push_back(std::move(*finding));
        checked.outcome.status = Status::failed;
    }
    return checked;
}

}  // namespace kgrade
