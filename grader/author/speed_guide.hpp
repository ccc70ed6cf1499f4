// What a handout tells students about speed. None of it enters a score.
#pragma once

#include <optional>

#include "author/speed_record.hpp"
#include "result/result.hpp"

namespace kgrade {

/// A section for the statement: the milliseconds that each score needs. Empty if the assignment has no speed points.
std::string speed_section(const Assignment& assignment, const SpeedRecord& record);

/// Adds notices, and perhaps the next step, to a passing result that had no reference beside it. `card` is the one
/// that it ran on.
void add_speed_guide(Result& result, const Assignment& assignment, const SpeedRecord& record,
                     const std::optional<Card>& card);

/// The least ratio to the reference that earns this share of the speed points; empty if none does.
std::optional<double> ratio_for_share(const std::vector<CurvePoint>& curve, double share);

}  // namespace kgrade
