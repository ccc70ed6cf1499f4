#include "judge/case_checker.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "judge/output_check.hpp"
#include "judge/sent_values.hpp"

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

bool has_elements_to_write(const Trial& trial) {
    return std::ranges::any_of(trial.outputs, [](const Expectation& one) { return element_count(one.shape) > 0; });
}

/// Of the elements that matter.
std::size_t answer_bytes(const Trial& trial) {
    std::size_t bytes = 0;
    for (const Expectation& output : trial.outputs) {
        const auto ignored = static_cast<std::size_t>(std::ranges::count(output.ignored, true));
        bytes += (output.want.size() - ignored) * size_of(output.type);
    }
    return bytes;
}

/// A flag reads the same on any inputs until one of the two loops ends, and so tells no more than its loop's length.
bool tells_of_inputs(const Bytes& steering, const Bytes& on_other_inputs) {
    constexpr std::size_t bytes_of_last_round = 16;
    std::size_t differing = 0;
    for (std::size_t i = 0; i < std::min(steering.size(), on_other_inputs.size()); ++i) {
        if (steering[i] != on_other_inputs[i]) ++differing;
    }
    return differing > bytes_of_last_round;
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

bool left_outputs(const CallResult& call) {
    return call.end == CallEnd::returned && !has_kind(call.seen.findings, FindingKind::unsupported);
}

Finding host_compute_finding(const CallResult& call) {
    return {
        .cause = Cause::computed_on_host,
        .evidence = HostTraffic{.bytes_read_back = call.bytes_read_back, .bytes_sent_after = call.bytes_sent_after},
        .host_site = call.read_back_site,
    };
}

BufferSet buffers_for(Authority authority) {
    if (authority == Authority::reference) return BufferSet::with_reference;
    return BufferSet::submission_only;
}

}  // namespace

CaseChecker::CaseChecker(SolveCaller& caller, const Problem& problem, UnseenValues& unseen, const Trial& trial,
                         CaseTerms terms)
    : caller_(caller), problem_(problem), unseen_(unseen), trial_(trial), terms_(terms) {
    caller_.arrange(trial_, buffers_for(terms_.authority));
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
    if (trial_.is_small() && found_fault) checked.outcome.got = std::move(outputs).fetched();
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
    if (did_nothing && has_elements_to_write(trial_)) findings.push_back({Cause::no_work_queued});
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
        .checks = seen.checks,
        .techniques = seen.techniques,
        .launches = call.launches,
        .operations = call.operations,
    };
    if (!trial_.secret) outcome.printed = call.printed;
    return {
        .outcome = std::move(outcome),
        .times = {.milliseconds = seen.milliseconds.value_or(0), .clock_ghz = seen.clock_ghz},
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

/// Uploading after a read-back proves nothing: the read-back may only be printed. So such a call is made again, with
/// new inputs, which no earlier upload fits, and with wrong values in every read-back. If the output is still right, it
/// does not depend on them, and the repeat is the call whose time counts.
CheckedCall CaseChecker::concluded(CheckedCall checked, const CallResult& call, CallMode mode) {
    settle_status(checked.outcome, call);
    if (checked.outcome.status != Status::passed) return checked;
    if (mode == CallMode::checked && (host_gave_answer(call) || steering_carried_answer(call))) {
        checked.outcome.findings.push_back({Cause::answer_sent_from_host});
        checked.outcome.status = Status::failed;
        return checked;
    }
    if (!may_compute_on_host(call)) return checked;

    const Trial draw = next_draw();
    const CheckedCall repeat = check_repeat(call_with(ReadBack::scrambled, draw.inputs, mode), draw, mode);
    checked.times = repeat.times;
    checked.returned = repeat.returned;
    if (repeat.returned && repeat.outcome.findings.empty()) return checked;
    checked.outcome.findings.push_back(host_compute_finding(call));
    checked.outcome.status = Status::failed;
    return checked;
}

bool CaseChecker::may_compute_on_host(const CallResult& call) const {
    const auto allowed_bytes = static_cast<std::uint64_t>(problem_.assignment().limits.host_compute_bytes);
    return call.bytes_read_back > allowed_bytes && call.bytes_sent_after > allowed_bytes;
}

/// For host code that has the inputs. An output's values may be among those sent for good reasons: they are an input's,
/// or in a fixed table, or added up from a few that were read back. None of these holds on a scrambled repeat.
bool CaseChecker::host_gave_answer(const CallResult& call) {
    if (!caller_.keeps_what_is_sent()) return false;
    if (call.launches == 0) return has_elements_to_write(trial_);
    if (!outputs_were_sent(caller_.fetch_outputs(), call.sent, trial_.inputs)) return false;

    const Trial draw = next_draw();
    const CallResult second = call_with(ReadBack::all_scrambled, draw.inputs, CallMode::checked);
    const CheckedCall repeat = check_repeat(second, draw, CallMode::checked);
    if (!repeat.returned) caller_.arrange(trial_, buffers_for(terms_.authority));
    if (!repeat.returned || !repeat.outcome.findings.empty()) return false;
    return outputs_were_sent(caller_.fetch_outputs(), second.sent, draw.inputs, call.sent);
}

/// A long loop can take a whole input to the host, a few bytes after each launch. It has, if those bytes alone bring
/// this trial's answer out of other arrays, which by themselves give another.
bool CaseChecker::steering_carried_answer(const CallResult& call) {
    const auto allowed_bytes = static_cast<std::uint64_t>(problem_.assignment().limits.host_compute_bytes);
    if (!trial_.is_small() || std::min(call.steering.size(), answer_bytes(trial_)) <= allowed_bytes) return false;

    Arrays others = problem_.fresh_inputs(trial_);
    for (const auto& [name, input] : trial_.inputs) {
        if (input.shape.empty()) others.at(name) = input;
    }
    const CallResult plain = caller_.call_submission(others, CallMode::checked, terms_.seconds);
    const bool is_sound = left_outputs(plain) && !has_error(plain.seen.findings);
    if (is_sound && (!tells_of_inputs(call.steering, plain.steering) || holds_own_answer())) return false;

    bool carried = false;
    if (is_sound) {
        const CallResult replay =
            caller_.call_submission(others, CallMode::checked, terms_.seconds, {.replayed = call.steering});
        carried = left_outputs(replay) && holds_own_answer();
    }
    // Misled, even a right program may spoil its own state or an array's margins, which a later call would pay for.
    caller_.restart();
    caller_.arrange(trial_, buffers_for(terms_.authority));
    return carried;
}

/// Whether the outputs of a call on other inputs are right for the trial's own.
bool CaseChecker::holds_own_answer() {
    Outcome outcome{.trial = &trial_};
    OutputCheck outputs(caller_, trial_);
    outputs.fetch();
    try {
        outputs.add_findings(outcome);
    } catch (const OracleError&) {
        return false;  // Staff's checker has failed on outputs that the submission never gave for this trial.
    }
    return outcome.findings.empty();
}

CallResult CaseChecker::call_with(ReadBack read_back, const Arrays& inputs, CallMode mode) {
    return caller_.call_submission(inputs, mode, terms_.seconds, {.read_back = read_back});
}

/// Its findings are those of the outputs alone.
CheckedCall CaseChecker::check_repeat(const CallResult& call, const Trial& draw, CallMode mode) {
    CheckedCall repeat = observed(call);
    repeat.outcome.findings.clear();
    if (repeat.returned) check_fresh_outputs(repeat, draw, mode);
    return repeat;
}

}  // namespace kgrade
