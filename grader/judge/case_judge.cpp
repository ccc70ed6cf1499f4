#include "judge/case_judge.hpp"

#include "judge/case_timer.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

// What a reduced allowance divides each limit by.
constexpr double small_case_divisor = 5;
constexpr double large_case_divisor = 10;
constexpr std::uint64_t instruction_divisor = 10;

bool is_to_be_timed(const CheckedCall& first, WhenToTime when) {
    if (when == WhenToTime::never || !first.returned) return false;
    return when == WhenToTime::even_if_wrong || first.outcome.status == Status::passed;
}

}  // namespace

CaseJudge::CaseJudge(SolveCaller& caller, const Problem& problem, Allowance allowance)
    : caller_(caller), problem_(problem), allowance_(allowance) {}

Outcome CaseJudge::run(const Trial& trial, WhenToTime when) {
    Outcome outcome = check_and_time(trial, when);
    if (has_kind(outcome.findings, FindingKind::timeout)) after_timeout(outcome);
    return outcome;
}

Authority CaseJudge::authority_for(const Trial& trial, WhenToTime when) const {
    if (!caller_.card() || !caller_.has_reference()) return Authority::oracle;
    if (trial.is_small() && when == WhenToTime::never) return Authority::oracle;
    return Authority::reference;
}

double CaseJudge::seconds_for(const Trial& trial) const {
    const RunLimits& limits = problem_.assignment().limits;
    if (trial.is_small()) {
        if (allowance_ == Allowance::full) return limits.seconds;
        return limits.seconds / small_case_divisor;
    }
    if (allowance_ == Allowance::full) return limits.timed_seconds;
    return limits.timed_seconds / large_case_divisor;
}

Outcome CaseJudge::check_and_time(const Trial& trial, WhenToTime when) {
    const CaseTerms terms{.authority = authority_for(trial, when), .seconds = seconds_for(trial)};
    CaseChecker checker(caller_, problem_, trial, terms);
    const std::optional<Card>& card = caller_.card();
    if (!card && !trial.is_small()) return checker.check_launches();

    CheckedCall first = checker.check();
    if (card && is_to_be_timed(first, when)) time_case(first.outcome, checker, *card, caller_);
    return std::move(first.outcome);
}

void CaseJudge::after_timeout(const Outcome& outcome) {
    if (caller_.card() && !wait_for_quiet(caller_)) {
        throw MachineError("the submission ran out of time while another program was using the card");
    }
    if (outcome.status != Status::failed || allowance_ == Allowance::reduced) return;
    allowance_ = Allowance::reduced;
    caller_.divide_instruction_limit(instruction_divisor);
}

}  // namespace kgrade
