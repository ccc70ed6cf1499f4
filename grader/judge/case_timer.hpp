#pragma once

#include <optional>

#include "judge/case_checker.hpp"

namespace kgrade {

/// Times a case whose first call has returned, and adds to its outcome the timing, or what stood in the way. Every
/// timed call is checked too, and one that is wrong fails a case that had passed.
void time_case(Outcome& outcome, CaseChecker& checker, const Card& card, CardWatch& watch, TimingBudget budget);

/// Whether a call's time averages out its own noise, and repeating it would take seconds of the card.
bool is_very_slow(const CheckedCall& call);

/// Tells from one submission's calls how long a larger one will take, if the work goes at the same rate. No time is
/// ever scored from it.
class Pace {
public:
    void note(const CheckedCall& call);
    [[nodiscard]] bool expects_very_slow(const Trial& trial) const;
    /// By a wide margin.
    [[nodiscard]] bool expects_overrun(const Trial& trial, double limit_seconds) const;

private:
    [[nodiscard]] double expected_milliseconds(const Trial& trial) const;

    double most_work_ = 0;  ///< Of any call so far.
    double milliseconds_ = 0;
};

/// For a case that is expected to be very slow: one timed call on new values, compared with the reference's in every
/// element, is both its check and its time. Empty if it was not so slow after all, or the card was busy. The case must
/// then be checked and timed as any other.
std::optional<Outcome> judge_by_one_call(CaseChecker& checker, CardWatch& watch);

}  // namespace kgrade
