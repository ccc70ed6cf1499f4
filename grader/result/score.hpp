#pragma once

#include "result/result.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// Fills in the result's derived fields from its measurements.
void score_result(Result& result, const Assignment& assignment);

/// Such a finding puts every case in doubt, the passing ones too, so that none earns points.
bool voids_all_cases(const Finding& finding);

/// From 0 to 1, and never less for a higher ratio. The curve starts at (0, 0) unless it says otherwise.
double speed_share(const std::vector<CurvePoint>& curve, double ratio);

/// The least ratio to the reference that earns this share of the speed points; empty if none does.
std::optional<double> ratio_for_share(const std::vector<CurvePoint>& curve, double share);

}  // namespace kgrade
