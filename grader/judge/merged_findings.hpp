#pragma once

#include <vector>

#include "judge/outcome.hpp"

namespace kgrade {

/// A solve that does nothing fails every case for one reason: even a case that asks for nothing, such as one of no
/// elements, or of keys that are in order already.
void unify_untouched_stub(std::vector<Outcome>& outcomes);

/// Adds each fault that the outcomes show once, with the cases that show it. All the findings are then put in the order
/// of reading.
void add_merged_findings(std::vector<Finding>& findings, std::vector<Outcome> outcomes);

}  // namespace kgrade
