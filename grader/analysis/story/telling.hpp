// Writes down what an inquiry has found, in the types of a result.
#pragma once

#include "analysis/story/slips.hpp"
#include "result/traced_case.hpp"

namespace kgrade {

Story story_of(const Inquiry& inquiry, const Account& account, std::optional<Slip> slip);

/// With its arrays and launches, and no output yet.
TracedCase begin_case(const Flow& flow);
void add_outputs(TracedCase& traced, const Inquiry& inquiry);

}  // namespace kgrade
