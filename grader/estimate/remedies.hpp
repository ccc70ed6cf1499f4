// What a launch's counts would be if one waste were removed in the usual way.
#pragma once

#include <optional>

#include "estimate/model.hpp"

namespace kgrade {

/// Empty if the launch does not have that waste.
std::optional<LaunchCounts> without(Waste waste, const CardLaunch& launch);

/// How much of the waste a line has, in a unit of that waste's own. Zero where no line is to blame.
double waste_in(Waste waste, const Workload& line);

}  // namespace kgrade
