// Indices that are outside their array for a reason that no further test would mend.
#pragma once

#include <optional>
#include <vector>

#include "clues/comparisons.hpp"
#include "clues/indices.hpp"

namespace kgrade::clues {

/// `tests` are the comparisons that govern the access.
std::optional<Clue> clue_to_origin(const Axis& axis, const Access& access, const std::vector<Comparison>& tests);

}  // namespace kgrade::clues
