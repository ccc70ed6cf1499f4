#pragma once

#include <string>

#include "analysis/speed_advice.hpp"

namespace kgrade {

/// Starts in lower case, to follow the place that it is about.
std::string words_for(const SpeedAdvice& advice);

}  // namespace kgrade
