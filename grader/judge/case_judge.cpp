#include "judge/case_judge.hpp"

#include <algorithm>
#include <thread>

#include "judge/output_findings.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

bool is_slowness(const Finding& finding) {
    return finding.kind == FindingKind::timeout || finding.cause == Cause::operation_limit ||
           finding.cause == Cause::runtime_call_limit;
}

Status status_of(Outcome& outcome, const CallResult& called) {
    std::vector<Finding>& findings = outcome.findings;
    if (has_error(findings)) {
        // Of a launch with no blocks, only the output tells whether it was meant to run.
        for (Finding& finding : findings) {
            if (finding.kind == FindingKind::bad_launch && has_kind(findings, FindingKind::unwritten_output))
                finding.severity = Severity::error;
        }
        const auto only_slow = [](const Finding& finding) {
            return finding.severity != Severity::error || is_slowness(finding);
        };
        if (outcome.trial->whole() || !std::all_of(findings.begin(), findings.end(), only_slow)) return Status::failed;
        for (Finding& finding : findings) {
            if (!is_slowness(finding)) continue;
            finding.severity = Severity::warning;
            finding.costs_speed_only = true;
        }
        return Status::too_slow;
    }
    return called.end == CallEnd::stopped || has_kind(called.seen.findings, FindingKind::unsupported)
               ? Status::unsupported
               : Status::passed;
}

}  // namespace

CaseJudge::CaseJudge(SolveCaller& stage, const Assignment& assignment, const Oracle& oracle)
    : stage_(stage), assignment_(assignment), oracle_(oracle) {}

double CaseJudge::seconds_for(const Trial& trial) const {
    if (trial.whole()) return assignment_.limits.seconds / (patient_ ? 1 : 5);
    return assignment_.limits.timed_seconds / (patient_ ? 1 : 10);
}

void CaseJudge::arrange(const Trial& trial, bool timed) {
    by_reference_ = stage_.on_gpu() && stage_.has_reference() && (timed || !trial.whole());
    stage_.arrange(trial.info.sizes, by_reference_);
}

Outcome CaseJudge::run(const Trial& trial, Timed timed) {
    Outcome outcome{&trial};
    const bool sampled = !stage_.on_gpu() && !trial.whole();
    // A program could keep secret values, and print them during a public case.
    if (std::exchange(holds_secrets_, trial.secret) && !trial.secret) stage_.restart();
    arrange(trial, timed != Timed::no);
    attempt(outcome, trial.inputs, false, sampled ? CallMode::sampled : CallMode::checked);
    if (sampled) {
        stage_.restart();  // Scratch is left half computed, so nothing may follow in the same process.
        if (outcome.status != Status::failed) outcome.status = Status::launches_only;
        std::erase_if(outcome.findings, is_slowness);
    }
    if (sampled || trial.secret) outcome.printed.clear();
    if (returned_ && (timed == Timed::even_if_wrong || (timed == Timed::if_right && outcome.status == Status::passed)))
        measure(outcome);
    if (has_kind(outcome.findings, FindingKind::timeout)) {
        if (stage_.on_gpu() && !card_is_quiet())
            throw MachineError("the submission ran out of time while another program was using the card");
        if (outcome.status == Status::failed && std::exchange(patient_, false))
            stage_.set_instruction_limit(stage_.instruction_limit() / 10);
    }
    return outcome;
}

Sample CaseJudge::attempt(Outcome& outcome, const Arrays& inputs, bool fresh, CallMode mode) {
    const Trial& trial = *outcome.trial;
    stage_.load(inputs);
    CallResult called = stage_.call_submission(mode, seconds_for(trial));
    Sample sample{called.seen.milliseconds.value_or(0), called.seen.clock_ghz};
    returned_ = called.end == CallEnd::returned;
    const auto budget = static_cast<std::uint64_t>(assignment_.limits.host_compute_bytes);
    const bool suspect = std::min(called.bytes_read_back, called.bytes_sent_after) > budget;
    if (!fresh) {
        outcome.printed = std::move(called.printed);
        outcome.profiles = std::move(called.seen.profiles);
        outcome.checks = std::move(called.seen.checks);
        outcome.techniques = std::move(called.seen.techniques);
        outcome.launches = called.launches;
    }
    if (!fresh || has_error(called.seen.findings) || called.end != CallEnd::returned) {
        outcome.findings.insert(outcome.findings.end(), called.seen.findings.begin(), called.seen.findings.end());
    }
    if (returned_ && mode == CallMode::sampled && called.operations == 0) {
        outcome.findings.push_back({Cause::no_work_queued});
    }
    if (returned_ && mode != CallMode::sampled && !has_kind(called.seen.findings, FindingKind::unsupported))
        judge_outputs(outcome, sample, inputs, fresh, mode);
    outcome.status = status_of(outcome, called);
    if (suspect && outcome.status == Status::passed) sample = repeat_scrambled(outcome, called, mode);
    return sample;
}

/// Uploading after a read-back proves nothing: the read-back may only be printed. So the call is made again, with new
/// inputs, which no earlier upload fits, and with wrong values in every read-back. If the output is still right, it
/// does not depend on them, and this is the call whose time counts.
Sample CaseJudge::repeat_scrambled(Outcome& outcome, const CallResult& suspect, CallMode mode) {
    const Arrays inputs = fresh_inputs(*outcome.trial);
    stage_.load(inputs);
    const CallResult called = stage_.call_submission(mode, seconds_for(*outcome.trial), true);
    Sample sample{called.seen.milliseconds.value_or(0), called.seen.clock_ghz};
    returned_ = called.end == CallEnd::returned;
    Outcome repeat{outcome.trial};
    if (returned_) judge_outputs(repeat, sample, inputs, true, mode);
    if (returned_ && repeat.findings.empty()) return sample;
    Finding finding{.cause = Cause::computed_on_host,
                    .evidence = HostTraffic{suspect.bytes_read_back, suspect.bytes_sent_after}};
    finding.host_site = suspect.read_back_site;
    outcome.findings.push_back(std::move(finding));
    outcome.status = Status::failed;
    return sample;
}

Arrays CaseJudge::fresh_inputs(const Trial& trial) const {
    return input_recipes(assignment_, trial.info, random_digest().hex());
}

void CaseJudge::judge_outputs(Outcome& outcome, Sample& sample, const Arrays& inputs, bool fresh, CallMode mode) {
    const Trial& trial = *outcome.trial;
    const std::size_t earlier = outcome.findings.size();

    if (by_reference_) {
        const SolveCaller::Judgement judgement = stage_.judge_by_reference(trial, inputs, mode);
        sample.reference_milliseconds = judgement.reference_milliseconds;
        sample.reference_clock_ghz = judgement.clock_ghz;
        for (std::size_t i = 0; i < trial.outputs.size() && (fresh || !trial.whole()); ++i) {
            add_output_findings(outcome, trial.outputs[i], judgement.outputs[i], element_count(trial.outputs[i].shape));
        }
        if (fresh || outcome.findings.size() > earlier) return;
    }
    const Trial redrawn = fresh ? make_trial(assignment_, oracle_, trial.info, {trial.info.sizes, inputs}) : Trial{};
    Arrays got;
    for (const Expectation& output : (fresh ? redrawn : trial).outputs) {
        add_output_findings(outcome, output, got[output.name] = stage_.fetch(output.name, output.indices));
    }
    if (!fresh && trial.whole() && outcome.findings.size() > earlier) outcome.got = std::move(got);
}

/// A burst of someone else's work is waited out. Only a steady load counts.
bool CaseJudge::card_is_quiet() {
    for (int look = 0; look < 8; ++look) {
        if (stage_.contention() < 0.1) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(150));
    }
    return false;
}

void CaseJudge::measure(Outcome& outcome) {
    const Trial& trial = *outcome.trial;
    const bool right = outcome.status == Status::passed;
    for (int round = 0; round < 3 && returned_ && card_is_quiet(); ++round) {
        std::vector<Sample> samples;
        while (!enough(samples) && returned_) {
            Outcome repeat{&trial};
            const Sample sample = attempt(repeat, fresh_inputs(trial), true, CallMode::timed);
            if (returned_) samples.push_back(sample);
            if (!right || repeat.status == Status::passed) continue;  // What is known to be wrong is not said again.
            // A program that never frees runs out of memory after as many calls as we choose to make. Those before
            // count.
            const bool leaks =
                !samples.empty() && repeat.findings.size() == 1 && repeat.findings[0].kind == FindingKind::limit;
            if (leaks) repeat.findings[0].severity = Severity::warning;
            outcome.findings.insert(outcome.findings.end(), repeat.findings.begin(), repeat.findings.end());
            if (leaks) continue;
            outcome.status = repeat.status;
            return;
        }
        if (samples.empty()) return;
        if (stage_.contention() >= 0.1) continue;
        Timing& timing = outcome.timing.emplace(summarise(samples));
        timing.flops = trial.flops;
        timing.bytes = trial.bytes;
        const double floor = floor_milliseconds(*stage_.card(), trial.flops, trial.bytes);
        if (right && timing.milliseconds < floor) {
            outcome.findings.push_back({.cause = Cause::too_fast, .evidence = TooFast{timing.milliseconds, floor}});
            outcome.speed_obstacle = {SpeedObstacle::Reason::below_floor};
        }
        return;
    }
    outcome.speed_obstacle = {SpeedObstacle::Reason::card_busy};
}

}  // namespace kgrade
