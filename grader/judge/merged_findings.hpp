#pragma once

#include <vector>

#include "judge/outcome.hpp"

namespace kgrade {

/// Adds each fault that the outcomes show once, with the cases that show it. All the findings are then put in the order
/// of reading, and cut to as many as anyone would read.
void add_merged_findings(std::vector<Finding>& findings, std::vector<Outcome> outcomes);

}  // namespace kgrade
