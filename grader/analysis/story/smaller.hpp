// Looks for a smaller case that fails as a long one does, so that it can be followed.
#pragma once

#include <functional>
#include <optional>

#include "problem/problem.hpp"

namespace kgrade {

/// With the trial's ranges and pattern, and values from a fixed seed. `fails` is asked only a few times.
std::optional<Trial> smaller_trial(const Problem& problem, const Trial& trial,
                                   const std::function<bool(const Trial&)>& fails);

}  // namespace kgrade
