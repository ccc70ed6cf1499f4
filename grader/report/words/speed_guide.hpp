#pragma once

#include <string>
#include <vector>

#include "analysis/speed_record.hpp"
#include "result/speed_guide.hpp"

namespace kgrade {

std::vector<std::string> guide_notices(const SpeedGuide& guide);

/// Markdown for a handout's statement: the time that each score needs. Empty if the assignment has no speed points.
std::string speed_section(const Assignment& assignment, const SpeedRecord& record);

}  // namespace kgrade
