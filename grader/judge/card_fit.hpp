// What becomes of cases that are too large for the card's memory.
#pragma once

#include <vector>

#include "judge/judge_parts.hpp"
#include "judge/run_policy.hpp"

namespace kgrade {

bool fits_card(const Assignment& assignment, const Sizes& sizes, const Card& card);

/// Where the policy allows it, such a case runs at a smaller shape. If one has none that fits, the parts lose their
/// cards. Each of the two adds a notice. Throws a MachineError where neither may be done.
void fit_to_card(std::vector<Trial>& trials, JudgeParts& parts, const RunPolicy& policy);

}  // namespace kgrade
