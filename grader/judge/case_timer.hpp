#pragma once

#include "judge/case_checker.hpp"

namespace kgrade {

/// Times a case whose first call has returned, and adds to its outcome the timing, or what stood in the way. Every
/// timed call is checked too, and one that is wrong fails a case that had passed.
void time_case(Outcome& outcome, CaseChecker& checker, const Card& card, CardWatch& watch, TimingBudget budget);

}  // namespace kgrade
