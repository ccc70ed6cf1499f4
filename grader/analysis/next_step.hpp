#pragma once

#include <string>

#include "result/result.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// The idea of the first rung that is clearly faster than `ratio`; empty at the top of the ladder.
std::string idea_above(const std::vector<Rung>& ladder, double ratio);

/// For a scored result. One that was not timed, or has all the speed points, gets none.
void add_next_step(Result& result, const Assignment& assignment);

}  // namespace kgrade
