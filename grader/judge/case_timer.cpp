#include "judge/case_timer.hpp"

#include <algorithm>
#include <utility>

namespace kgrade {
namespace {

constexpr double very_slow_milliseconds = 500;

/// More may be a search for the best kernel, which later calls at the shape would not repeat.
bool is_plain_work(const CheckedCall& call) {
    constexpr std::uint64_t most_operations = 4;
    return call.outcome.operations <= most_operations;
}

double work_of(const Trial& trial) { return trial.flops + trial.bytes; }

/// A program that never frees runs out of memory after as many calls as we choose to make.
bool looks_like_leak(const std::vector<Finding>& findings) {
    return findings.size() == 1 && findings.front().kind == FindingKind::limit;
}

RunResult run_that_counts(const CheckedCall& call) {
    if (!call.returned) return {.end = RunResult::End::exhausted};
    return {.end = RunResult::End::timed, .run = call.times};
}

class SubmissionRuns final : public TimedWork {
public:
    SubmissionRuns(Outcome& outcome, CaseChecker& checker) : outcome_(outcome), checker_(checker) {}

    RunResult run(std::size_t earlier_runs) override {
        const CheckedCall call = checker_.check_timed();
        // What is known to be wrong is not said again.
        const bool known_wrong = outcome_.status != Status::passed;
        if (known_wrong || call.outcome.status == Status::passed) return run_that_counts(call);

        const std::vector<Finding>& findings = call.outcome.findings;
        outcome_.findings.insert(outcome_.findings.end(), findings.begin(), findings.end());
        const bool has_a_time = call.returned || earlier_runs > 0;
        if (has_a_time && looks_like_leak(findings)) {
            outcome_.findings.back().severity = Severity::warning;
            return run_that_counts(call);
        }
        outcome_.status = call.outcome.status;
        return {.end = RunResult::End::failed};
    }

private:
    Outcome& outcome_;
    CaseChecker& checker_;
};

/// Its first run stands for the case's first call, and is judged as strictly.
class UncheckedRuns final : public TimedWork {
public:
    UncheckedRuns(Outcome& outcome, CaseChecker& checker) : outcome_(outcome), checker_(checker) {}

    RunResult run(std::size_t earlier_runs) override {
        if (first_) return SubmissionRuns(outcome_, checker_).run(earlier_runs);
        first_ = checker_.check_timed();
        outcome_ = first_->outcome;
        if (outcome_.status != Status::passed) return {.end = RunResult::End::failed};
        return run_that_counts(*first_);
    }

    [[nodiscard]] const std::optional<CheckedCall>& first() const { return first_; }

private:
    Outcome& outcome_;
    CaseChecker& checker_;
    std::optional<CheckedCall> first_;
};

void hold_to_floor(Outcome& outcome, const Timing& timing, const Card& card) {
    const double floor = floor_milliseconds(card, timing.flops, timing.bytes);
    if (timing.milliseconds >= floor) return;
    const TooFast evidence{.milliseconds = timing.milliseconds, .floor_milliseconds = floor};
    outcome.findings.push_back({.cause = Cause::too_fast, .evidence = evidence});
    outcome.speed_obstacle = {SpeedObstacle::Reason::below_floor};
}

void add_timing(Outcome& outcome, const TimingResult& result, const Card& card) {
    if (result.card_busy) outcome.speed_obstacle = {SpeedObstacle::Reason::card_busy};
    if (!result.timing) return;
    Timing& timing = outcome.timing.emplace(*result.timing);
    timing.flops = outcome.trial->flops;
    timing.bytes = outcome.trial->bytes;
    if (outcome.status == Status::passed) hold_to_floor(outcome, timing, card);
}

bool has_all_runs(const std::vector<TimedRun>& series, const CaseChecker& checker, TimingBudget budget) {
    return series.size() >= checker.most_timed_runs() || has_enough_runs(series) || budget.is_spent_by(series);
}

}  // namespace

void time_case(Outcome& outcome, CaseChecker& checker, const Card& card, CardWatch& watch, TimingBudget budget) {
    SubmissionRuns runs(outcome, checker);
    const auto is_enough = [&](const std::vector<TimedRun>& series) { return has_all_runs(series, checker, budget); };
    add_timing(outcome, time_on_quiet_card(runs, watch, is_enough), card);
}

std::optional<CheckedCall> check_by_timing(const Trial& trial, CaseChecker& checker, const Card& card, CardWatch& watch,
                                           TimingBudget budget, const Pace& pace) {
    Outcome outcome{.trial = &trial};
    UncheckedRuns runs(outcome, checker);
    const auto is_enough = [&](const std::vector<TimedRun>& series) {
        const bool one_will_do = series.size() == 1 && is_very_slow(series.front()) && pace.expects_very_slow(trial) &&
                                 is_plain_work(runs.first().value());
        return one_will_do || has_all_runs(series, checker, budget);
    };
    add_timing(outcome, time_on_quiet_card(runs, watch, is_enough), card);
    std::optional<CheckedCall> first = runs.first();
    if (first) first->outcome = std::move(outcome);
    return first;
}

bool is_very_slow(const TimedRun& run) { return run.milliseconds >= very_slow_milliseconds && is_hopeless(run); }

void Pace::note(const CheckedCall& call) {
    // Any shorter call is mostly the start of its kernels.
    constexpr double least_telling_milliseconds = 0.2;
    const double work = work_of(*call.outcome.trial);
    if (!call.returned || work < most_work_) return;
    most_work_ = work;
    const bool is_telling = is_plain_work(call) && call.times.milliseconds >= least_telling_milliseconds;
    milliseconds_ = is_telling ? call.times.milliseconds : 0;
    host_seconds_ = call.host_seconds;
}

double Pace::growth_to(const Trial& trial) const { return most_work_ > 0 ? work_of(trial) / most_work_ : 0; }

bool Pace::expects_slow(const Trial& trial) const {
    constexpr double slow_milliseconds = 10;
    return milliseconds_ * growth_to(trial) >= slow_milliseconds;
}

bool Pace::expects_very_slow(const Trial& trial) const {
    return milliseconds_ * growth_to(trial) >= very_slow_milliseconds;
}

bool Pace::expects_overrun(const Trial& trial, double limit_seconds) const {
    constexpr double margin = 2;
    return std::max(milliseconds_ / 1e3, host_seconds_) * growth_to(trial) >= margin * limit_seconds;
}

}  // namespace kgrade
