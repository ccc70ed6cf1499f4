#pragma once

#include <optional>

#include "analysis/speed_record.hpp"
#include "device/card.hpp"
#include "result/result.hpp"

namespace kgrade {

/// The reference's times and every target, for a handout's statement.
SpeedGuide full_speed_guide(const Assignment& assignment, const SpeedRecord& record);

/// Adds the guide to a passing result that had no reference beside it. `card` is the one
/// that it ran on.
void add_speed_guide(Result& result, const Assignment& assignment, const SpeedRecord& record,
                     const std::optional<Card>& card);

}  // namespace kgrade
