// Counts kernels of the timed set as `kgrade check` would, on a machine with no card.
#pragma once

#include <functional>
#include <string>

#include "timed_set.hpp"

namespace kgrade {

/// Of the kernels in kernels.tsv whose names are wanted, at the shapes that they were timed at. A case whose estimate
/// is withheld is left out.
StoredCounts recount(const TimedSet& set, const std::function<bool(const std::string& kernel)>& is_wanted);

}  // namespace kgrade
