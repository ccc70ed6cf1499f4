// Indices that are outside their array for a reason that no further test would mend.
#pragma once

#include <optional>
#include <vector>

#include "clues/comparisons.hpp"
#include "clues/indices.hpp"

namespace kgrade::clues {

/// A place in a matrix of that shape is multiplied by a constant, as for an image with several channels.
std::optional<Clue> clue_to_scale(Code index, const Shape& shape, const Scene& scene);

/// `tests` are the comparisons that govern the access.
std::optional<Clue> clue_to_origin(const Axis& axis, const Access& access, const std::vector<Comparison>& tests);

}  // namespace kgrade::clues
