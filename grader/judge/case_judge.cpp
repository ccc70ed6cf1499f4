#include "judge/case_judge.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "system/error.hpp"

namespace kgrade {
namespace {

// What a reduced allowance divides each limit by.
constexpr double small_case_divisor = 5;
constexpr double large_case_divisor = 10;
constexpr std::uint64_t instruction_divisor = 10;

/// For the calls of all timed cases together. It leaves a second of three for the other cases and for kgrade's own
/// work.
constexpr double timing_milliseconds_in_all = 2000;

bool is_to_be_timed(const CheckedCall& first, WhenToTime when) {
    if (when == WhenToTime::never || !first.returned) return false;
    return when == WhenToTime::even_if_wrong || first.outcome.status == Status::passed;
}

/// Whether a call on new values shows all that one on the trial's own would: both are draws of the same recipes, and
/// the reference answers for every element.
bool any_draw_will_do(const Trial& trial, Authority authority) {
    const auto has_recipe = [](const auto& named) { return named.second.recipe.has_value(); };
    return authority == Authority::reference && std::ranges::all_of(trial.inputs, has_recipe) &&
           std::ranges::all_of(trial.outputs, &Expectation::is_plain);
}

/// How the machine could have caused a failure. What the emulator counts in units of work, and the worker in calls and
/// bytes, is the same on any machine, and is never in doubt.
enum class Doubt {
    own_time,     ///< A limit on the processor time and the sleep of the program or its worker.
    host_limits,  ///< Host code ended in a way that a refused allocation or thread, or a small stack, also leads to.
    card,         ///< Another program may have had the card's time or its memory.
    watchdog,     ///< A display's limit on a kernel's time, which is lower than ours.
    other,
};

struct DoubtedFinding {
    Cause cause;
    Doubt doubt;
};

std::optional<Doubt> doubt_for(Cause cause) {
    switch (cause) {
        case Cause::host_time_limit:
        case Cause::queued_work_limit: return Doubt::own_time;

        case Cause::host_memory_limit:
        case Cause::host_request_refused:
        case Cause::host_null_pointer:
        case Cause::host_invalid_address:
        case Cause::host_abort:
        case Cause::program_ends: return Doubt::host_limits;

        case Cause::gpu_time_limit:
        case Cause::gpu_local_memory: return Doubt::card;
        case Cause::gpu_watchdog: return Doubt::watchdog;

        case Cause::thread_limit:      // Threads that wait for a core pile up.
        case Cause::computed_on_host:  // Its evidence is a second call, which may have failed for any of these.
        case Cause::connection_closed: return Doubt::other;
        default: return std::nullopt;
    }
}

/// Empty if the outcome costs the student nothing, or the machine can have had no part in it.
std::optional<DoubtedFinding> doubt_about(const Outcome& outcome) {
    if (outcome.status != Status::failed && outcome.status != Status::too_slow) return std::nullopt;
    for (const Finding& finding : outcome.findings) {
        if (const std::optional<Doubt> doubt = doubt_for(finding.cause)) return DoubtedFinding{finding.cause, *doubt};
    }
    return std::nullopt;
}

bool ran_out_of_time(const Outcome& outcome) {
    const std::optional<DoubtedFinding> doubted = doubt_about(outcome);
    return has_kind(outcome.findings, FindingKind::timeout) || (doubted && doubted->doubt == Doubt::own_time);
}

}  // namespace

CaseJudge::CaseJudge(SolveCaller& caller, Machine& machine, const Problem& problem, Allowance allowance,
                     SharedDraws* draws)
    : caller_(caller), machine_(machine), problem_(problem), unseen_(problem, draws), allowance_(allowance) {}

Outcome CaseJudge::run(const Trial& trial, WhenToTime when) {
    if (trial.secret && repeated_cases_.contains(trial.info.name)) return {.trial = &trial, .status = Status::passed};
    Outcome outcome = check_and_time(trial, when, seconds_for(trial));
    if (needs_repeat(outcome)) outcome = repeat(std::move(outcome), when);
    served_.push_back({&trial, when});
    // Starting afresh keeps this case, and those before it, out of any later repeat.
    if (doubt_about(outcome) || ran_out_of_time(outcome)) {
        caller_.restart();
        served_.clear();
    }

    rule_out_machine(outcome);
    reduce_allowance_after(outcome);
    std::erase_if(outcome.findings, [](const Finding& one) { return one.cause == Cause::host_request_refused; });
    return outcome;
}

std::optional<Outcome> CaseJudge::try_briefly(const Trial& trial) {
    Outcome brief = check_and_time(trial, WhenToTime::never, reduced_seconds_for(trial));
    if (brief.status != Status::too_slow) return std::nullopt;
    caller_.restart();
    served_.clear();
    rule_out_machine(brief);
    return brief;
}

bool CaseJudge::expects_overrun(const Trial& trial) const { return pace_.expects_overrun(trial, seconds_for(trial)); }

Authority CaseJudge::authority_for(const Trial& trial, WhenToTime when) const {
    if (!caller_.card() || !caller_.has_reference()) return Authority::oracle;
    if (trial.is_small() && when == WhenToTime::never) return Authority::oracle;
    return Authority::reference;
}

bool CaseJudge::needs_whole_time(const Trial& trial) const {
    return trial.info.scale == Scale::large && !timed_out_cases_.contains(trial.info.name);
}

double CaseJudge::seconds_for(const Trial& trial) const {
    if (allowance_ == Allowance::reduced && !needs_whole_time(trial)) return reduced_seconds_for(trial);
    const RunLimits& limits = problem_.assignment().limits;
    return trial.is_small() ? limits.seconds : limits.timed_seconds;
}

double CaseJudge::reduced_seconds_for(const Trial& trial) const {
    const RunLimits& limits = problem_.assignment().limits;
    return trial.is_small() ? limits.seconds / small_case_divisor : limits.timed_seconds / large_case_divisor;
}

double CaseJudge::timing_milliseconds() const {
    const auto timed_cases = std::ranges::count(problem_.assignment().cases, Scale::timed, &Case::scale);
    return timing_milliseconds_in_all / std::max(static_cast<double>(timed_cases), 1.0);
}

Outcome CaseJudge::check_and_time(const Trial& trial, WhenToTime when, double seconds) {
    const CaseTerms terms{.authority = authority_for(trial, when), .seconds = seconds};
    if (!trial.is_small() && any_draw_will_do(trial, terms.authority) && pace_.expects_slow(trial)) {
        if (std::optional<Outcome> outcome = judge_on_new_values(trial, when, terms)) return std::move(*outcome);
    }

    CaseChecker checker(caller_, problem_, unseen_, trial, terms);
    const std::optional<Card>& card = caller_.card();
    if (!card && !trial.is_small()) return checker.check_launches();

    CheckedCall first = checker.check();
    pace_.note(first);
    if (first.returned) finished_cases_.insert(trial.info.name);
    if (card && is_to_be_timed(first, when)) {
        const TimingBudget budget{.milliseconds = timing_milliseconds(),
                                  .first_call_milliseconds = first.times.milliseconds};
        time_case(first.outcome, checker, *card, caller_, budget);
    }
    return std::move(first.outcome);
}

/// Spares a slow submission the call on the trial's own values, where it has to run on new ones anyway: under the
/// clock, or in a large case's secret repeat. Empty if that call is needed after all.
std::optional<Outcome> CaseJudge::judge_on_new_values(const Trial& trial, WhenToTime when, const CaseTerms& terms) {
    const bool is_timed = when == WhenToTime::if_right;
    const bool has_repeat = when == WhenToTime::never && trial.info.scale == Scale::large && !trial.secret;
    // Where host code has the output, some of the guards need a call that is off the clock.
    const bool needs_very_slow = has_repeat || caller_.has_host_output();
    if (!(is_timed || has_repeat) || (needs_very_slow && !pace_.expects_very_slow(trial))) return std::nullopt;

    CaseChecker checker(caller_, problem_, unseen_, trial, terms);
    const TimingBudget budget{.milliseconds = timing_milliseconds()};
    std::optional<CheckedCall> call =
        is_timed ? check_by_timing(trial, checker, caller_.card().value(), caller_, budget, pace_)
                 : checker.check_timed();
    if (!call) return std::nullopt;
    pace_.note(*call);
    if (call->returned) finished_cases_.insert(trial.info.name);

    const bool passed = call->outcome.status == Status::passed;
    const bool is_guarded = is_very_slow(call->times) || !caller_.has_host_output();
    if (passed && has_repeat && is_guarded) repeated_cases_.insert(trial.info.name);
    if (passed && needs_very_slow && !is_very_slow(call->times)) return std::nullopt;
    return std::move(call->outcome);
}

bool CaseJudge::needs_repeat(const Outcome& outcome) const {
    const std::optional<DoubtedFinding> doubted = doubt_about(outcome);
    if (!doubted) return false;
    const Trial& trial = *outcome.trial;
    if (ran_out_of_time(outcome) && timed_out_cases_.contains(trial.info.name)) return false;
    // Load hardly moves a program's own time, so one that hangs in every small case gets a second try only once.
    const bool hangs_again = doubted->doubt == Doubt::own_time && overran_own_time_;
    return !hangs_again || needs_whole_time(trial);
}

/// The machine is not at fault for a time-out that a smaller case has foretold. And a card's limit is on its own clock:
/// with no other program there, only a mishap makes a call overrun it, and the call then ends soon on a new worker. One
/// that has ever finished may be near the limit, and is never sure. Nor is a `large` case that is expected to outlast
/// the short try and yet may finish, since the other program may have just left.
bool CaseJudge::is_sure_time_out(const Outcome& outcome) {
    const Trial& trial = *outcome.trial;
    const auto has = [&](Cause cause) { return std::ranges::count(outcome.findings, cause, &Finding::cause) > 0; };
    if (!caller_.card() || finished_cases_.contains(trial.info.name)) return false;
    if (has(Cause::host_time_limit)) return expects_overrun(trial);
    if (!has(Cause::gpu_time_limit) || !is_quiet_now(caller_)) return false;
    if (expects_overrun(trial)) return true;
    if (needs_whole_time(trial) && pace_.expects_overrun(trial, reduced_seconds_for(trial))) return false;

    const Outcome brief = check_and_time(trial, WhenToTime::never, reduced_seconds_for(trial));
    caller_.restart();
    return ran_out_of_time(brief) && !finished_cases_.contains(trial.info.name);
}

/// The failure may come of what the program kept from earlier cases, so the new one first serves those again.
Outcome CaseJudge::repeat(Outcome first, WhenToTime when) {
    caller_.restart();
    if (is_sure_time_out(first)) return first;
    for (const ServedTrial& earlier : served_)
        check_and_time(*earlier.trial, earlier.when, seconds_for(*earlier.trial));
    return check_and_time(*first.trial, when, seconds_for(*first.trial));
}

void CaseJudge::rule_out_machine(const Outcome& outcome) {
    const std::optional<DoubtedFinding> doubted = doubt_about(outcome);
    if (!doubted) return;
    switch (doubted->doubt) {
        case Doubt::own_time: overran_own_time_ = true; break;
        case Doubt::host_limits: machine_.require_own_limits(doubted->cause); break;
        case Doubt::card:
            if (wait_for_quiet(caller_)) break;
            throw MachineError("the submission ran out of time or memory while another program was using the card");
        case Doubt::watchdog:
            if (outcome.status != Status::failed) break;
            throw MachineError(
                "the display's watchdog stopped a kernel before its time limit; use a card that drives no display, or "
                "--device cpu");
        case Doubt::other: break;
    }
}

void CaseJudge::reduce_allowance_after(const Outcome& outcome) {
    if (outcome.status != Status::failed || !ran_out_of_time(outcome)) return;
    timed_out_cases_.insert(outcome.trial->info.name);
    if (allowance_ == Allowance::reduced) return;
    allowance_ = Allowance::reduced;
    caller_.divide_instruction_limit(instruction_divisor);
}

}  // namespace kgrade
