#include "judge/device_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "estimate/estimate.hpp"
#include "execution/card_turn.hpp"
#include "judge/case_judge.hpp"
#include "judge/gather.hpp"
#include "result/score.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

bool any_failed(const std::vector<Outcome>& outcomes) {
    const auto failed = [](const Outcome& outcome) { return outcome.status == Status::failed; };
    return std::any_of(outcomes.begin(), outcomes.end(), failed);
}

/// A time-out ends its worker, so the CaseJudge has already seen one repeat on a new worker.
bool failed_once(const Outcome& outcome) {
    return outcome.status == Status::failed && !has_kind(outcome.findings, FindingKind::timeout);
}

/// Whether the trial's case has failed whatever the trial does, and running it would only crash the card or hold it.
/// The other values of a small case may still show another fault, at no cost.
bool is_settled_by(const std::vector<Outcome>& outcomes, const Trial& trial) {
    return std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
        if (outcome.status != Status::failed || outcome.trial->info.name != trial.info.name) return false;
        return outcome.trial == &trial || !trial.is_small() || has_kind(outcome.findings, FindingKind::timeout);
    });
}

bool never_ends(const Finding& finding) {
    return finding.cause == Cause::endless_loop || finding.cause == Cause::host_time_limit ||
           finding.cause == Cause::operation_limit || finding.cause == Cause::runtime_call_limit;
}

/// The estimate comes of the code that runs at this very shape, which a smaller case's time cannot speak for.
bool is_estimated_to_overrun(const DeviceRun& run, const Outcome& emulated) {
    constexpr double margin = 3;
    if (!emulated.counts || !run.surveyed_card) return false;
    const double seconds = estimate_milliseconds(*emulated.counts, *run.surveyed_card).value_or(0) / 1e3;
    return seconds >= margin * run.problem.assignment().limits.timed_seconds;
}

/// A timed case that cannot finish earns the same however long it is waited for. The emulator may have shown that, or
/// its estimate and the card's pace together. A short try on the card has the last word.
Outcome run_trial(CaseJudge& judge, const DeviceRun& run, const Trial& trial, WhenToTime when,
                  const std::vector<Outcome>& emulated) {
    const auto seen = std::ranges::find(emulated, &trial, &Outcome::trial);
    if (trial.info.scale != Scale::timed || seen == emulated.end() || seen->status == Status::failed) {
        return judge.run(trial, when);
    }
    const bool hangs = std::ranges::any_of(seen->findings, never_ends);
    if (hangs || (judge.expects_overrun(trial) && is_estimated_to_overrun(run, *seen))) {
        if (std::optional<Outcome> brief = judge.try_briefly(trial)) {
            if (hangs) brief->findings.clear();  // The emulator's says why.
            return std::move(*brief);
        }
    }
    return judge.run(trial, when);
}

bool no_case_can_earn(const DeviceRun& run, std::vector<Outcome> outcomes) {
    Result result;
    gather_outcomes(result, run.problem.assignment(), std::move(outcomes));
    return std::ranges::any_of(result.findings, voids_all_cases);
}

/// A public large case on secret values. Values make no difference to what the emulator can show of such a shape.
bool repeats_public_launches(const Trial& trial) { return trial.secret && !trial.is_small() && !trial.info.hidden; }

WhenToTime when_to_time(const Trial& trial, TimedCases timed, const std::vector<Outcome>& emulated,
                        const std::vector<Outcome>& earlier) {
    if (trial.is_small() && trial.size_of_zero()) return WhenToTime::never;
    if (timed == TimedCases::every_case) return WhenToTime::if_right;
    if (trial.info.scale != Scale::timed) return WhenToTime::never;
    if (timed == TimedCases::even_if_wrong) return WhenToTime::even_if_wrong;
    if (any_failed(emulated) || any_failed(earlier)) return WhenToTime::never;
    return WhenToTime::if_right;
}

/// Empty after a failure that a new worker must confirm.
std::optional<std::vector<Outcome>> attempt_on_card(const DeviceRun& run, const std::vector<Outcome>& emulated) {
    Allowance allowance = Allowance::full;
    if (run.policy.hurries_after_failure && any_failed(emulated)) allowance = Allowance::reduced;
    SolveCaller caller(run.workers, run.setup, run.problem.assignment(), run.programs);
    CaseJudge judge(caller, run.workers.machine(), run.problem, allowance, run.draws);

    std::vector<Outcome> outcomes;
    for (const Trial& trial : run.trials) {
        const WhenToTime when = when_to_time(trial, run.policy.timed, emulated, outcomes);
        const bool is_settled = is_settled_by(emulated, trial) || is_settled_by(outcomes, trial);
        if (is_settled && when != WhenToTime::even_if_wrong) continue;
        if (run.only_small && !trial.is_small()) continue;
        outcomes.push_back(run_trial(judge, run, trial, when, emulated));
        const bool is_in_doubt = failed_once(outcomes.back()) && caller.began_on_used_worker();
        if (is_in_doubt && run.policy.confirms_failures) return std::nullopt;
    }
    return outcomes;
}

/// Empty if the attempt must be made again.
std::optional<std::vector<Outcome>> first_attempt_on_card(const DeviceRun& run, const std::vector<Outcome>& emulated) {
    try {
        return attempt_on_card(run, emulated);
    } catch (const MachineError&) {
        return std::nullopt;
    }
}

std::vector<Outcome> run_on_own_card(DeviceRun run, const std::vector<Outcome>& emulated) {
    const Card& card = run.setup.card.value();
    CardTurn turn(run.workers.machine(), card);
    run.setup.turn = &turn;
    std::optional<std::vector<Outcome>> outcomes = first_attempt_on_card(run, emulated);
    if (outcomes) return std::move(*outcomes);

    turn.take();  // The worker may have failed while the card was lent.
    run.workers.release(card);
    return attempt_on_card(run, emulated).value();
}

std::vector<Outcome> run_on_any_card(DeviceRun run, const std::vector<Outcome>& emulated,
                                     const std::vector<Card>& cards) {
    const std::string own_card = run.setup.card.value().uuid;
    std::string reason;
    try {
        return run_on_own_card(run, emulated);
    } catch (const DeviceError& error) {
        reason = error.what();
    }
    for (const Card& card : cards) {
        if (card.uuid == own_card) continue;
        run.setup.card = card;
        try {
            return run_on_own_card(run, emulated);
        } catch (const DeviceError&) {
            continue;
        }
    }
    throw DeviceError(reason);
}

/// The values of timed runs may take seconds to make, and no card is to be held meanwhile.
void stock_draws(const DeviceRun& run, const std::vector<Outcome>& emulated) {
    UnseenValues unseen(run.problem, run.draws);
    const Authority authority = run.programs.reference != nullptr ? Authority::reference : Authority::oracle;
    for (const Trial& trial : run.trials) {
        if (when_to_time(trial, run.policy.timed, emulated, {}) == WhenToTime::never) continue;
        unseen.stock(trial, authority, run.policy.shares_draws ? most_costly_runs : runs_of_steady_kernel);
    }
}

std::vector<Outcome> attempt_on_emulator(const DeviceRun& run) {
    SolveCaller caller(run.workers, run.setup, run.problem.assignment(), run.programs);
    CaseJudge judge(caller, run.workers.machine(), run.problem, Allowance::full);
    std::vector<Outcome> outcomes;
    for (const Trial& trial : run.trials) {
        if (repeats_public_launches(trial)) {
            outcomes.push_back({.trial = &trial, .status = Status::launches_only});
        } else {
            outcomes.push_back(judge.run(trial, WhenToTime::never));
        }
    }
    return outcomes;
}

}  // namespace

std::vector<Outcome> run_on_emulator(const DeviceRun& run) {
    try {
        return attempt_on_emulator(run);
    } catch (const MachineError&) {
        return attempt_on_emulator(run);
    }
}

std::vector<Outcome> run_on_card(DeviceRun run, const std::vector<Outcome>& emulated, const std::vector<Card>& cards) {
    if (run.policy.hurries_after_failure && no_case_can_earn(run, emulated)) {
        DeviceRun brief = run;
        brief.only_small = true;
        std::vector<Outcome> outcomes = run_on_any_card(brief, emulated, cards);
        // What the card found may have excused a missing technique.
        std::vector<Outcome> all = emulated;
        all.insert(all.end(), outcomes.begin(), outcomes.end());
        if (no_case_can_earn(run, std::move(all))) return outcomes;
    }

    SharedDraws own_draws;
    if (run.draws == nullptr) run.draws = &own_draws;
    stock_draws(run, emulated);
    return run_on_any_card(run, emulated, cards);
}

void leave_to_emulator(Result& result, const Hardware& hardware, const DeviceError& error) {
    const std::string reason = fmt::format("the {} could not be used: {}", hardware.model.name, error.what());
    result.notices.push_back({.reason = Notice::Reason::card_passed_over, .text = reason});
    result.device = DeviceKind::emulator;
    result.card = fmt::format("sm_{}", hardware.architecture);
    result.speed_obstacle = SpeedObstacle{SpeedObstacle::Reason::no_gpu};
}

}  // namespace kgrade
