#pragma once

#include <optional>

#include "judge/case_checker.hpp"

namespace kgrade {

/// Times a case whose first call has returned, and adds to its outcome the timing, or what stood in the way. Every
/// timed call is checked too, and one that is wrong fails a case that had passed.
void time_case(Outcome& outcome, CaseChecker& checker, const Card& card, CardWatch& watch, TimingBudget budget);

/// Tells from one submission's checked calls where a call will be very slow. It only chooses the order of the calls,
/// and no time or verdict comes of it.
class Pace {
public:
    void note(const CheckedCall& call);
    [[nodiscard]] bool expects_very_slow(const Trial& trial) const;

private:
    double most_work_ = 0;  ///< Of any call so far.
    double milliseconds_ = 0;
};

/// For a case that is expected to be very slow: one timed call on new values, compared with the reference's in every
/// element, is both its check and its time. Empty if it was not so slow after all, or the card was busy. The case must
/// then be checked and timed as any other.
std::optional<Outcome> judge_by_one_call(CaseChecker& checker, CardWatch& watch);

}  // namespace kgrade
