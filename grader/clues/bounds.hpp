#pragma once

#include "clues/comparisons.hpp"
#include "clues/indices.hpp"

namespace kgrade::clues {

/// `clue` says that the test, which is of the axis's very index, lets that get too far. The result says why, if the
/// source shows it.
Clue with_reason_for_bound(Clue clue, const Comparison& test, const Axis& axis, const Access& access,
                           const Storage& storage);

}  // namespace kgrade::clues
