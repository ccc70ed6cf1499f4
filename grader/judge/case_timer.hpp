#pragma once

#include <optional>

#include "judge/case_checker.hpp"

namespace kgrade {

/// Times a case whose first call has returned, and adds to its outcome the timing, or what stood in the way. Every
/// timed call is checked too, and one that is wrong fails a case that had passed.
void time_case(Outcome& outcome, CaseChecker& checker, const Card& card, CardWatch& watch, TimingBudget budget);

/// Whether a call's time averages out its own noise, and repeating it would take seconds of the card.
bool is_very_slow(const TimedRun& run);

/// Tells from one submission's calls how long a larger one will take, if the work goes at the same rate. No time is
/// ever scored from it.
class Pace {
public:
    void note(const CheckedCall& call);
    /// So slow that a call which only checks it would take a good part of its time on the card.
    [[nodiscard]] bool expects_slow(const Trial& trial) const;
    [[nodiscard]] bool expects_very_slow(const Trial& trial) const;
    /// By a wide margin, on the card or in host code.
    [[nodiscard]] bool expects_overrun(const Trial& trial, double limit_seconds) const;

private:
    [[nodiscard]] double growth_to(const Trial& trial) const;

    double most_work_ = 0;  ///< Of any call so far.
    double milliseconds_ = 0;
    double host_seconds_ = 0;
};

/// Times a case with no call before the timed ones, which are compared with the reference's in every element. One is
/// enough if it is very slow, as `pace` expected. Gives the first call, with the whole case's outcome, or nothing if
/// the card was too busy for any.
std::optional<CheckedCall> check_by_timing(const Trial& trial, CaseChecker& checker, const Card& card, CardWatch& watch,
                                           TimingBudget budget, const Pace& pace);

}  // namespace kgrade
