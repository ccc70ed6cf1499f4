#pragma once

#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"

namespace kgrade {

/// Adds `unwritten_output`, and `mismatch` or `precision`, as the comparison calls for. Its indices are the output's
/// own, and it looked at `compared` elements.
void add_output_findings(Outcome& outcome, const Expectation& output, const SolveCaller::OutputComparison& contest,
                         std::uint64_t compared);

/// The same for elements that were fetched: those that `output` has values for.
void add_output_findings(Outcome& outcome, const Expectation& output, const Array& got);

}  // namespace kgrade
