#pragma once

#include <string_view>

#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// Adds `unwritten_output`, and `mismatch` or `precision`, as the comparison calls for. `inputs` are the call's.
void add_output_findings(Outcome& outcome, const Expectation& output, const OutputComparison& result,
                         const Arrays& inputs);

/// For the message of staff's checker, whatever bytes it holds.
Finding objection_finding(std::string_view message);

}  // namespace kgrade
