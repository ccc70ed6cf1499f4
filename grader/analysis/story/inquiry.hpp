// Chooses the elements of an output to look into, and the slip that accounts for the most of them.
#pragma once

#include "analysis/story/slips.hpp"

namespace kgrade {

using Elements = std::vector<std::uint64_t>;

/// Rising. In an output of any order no element is wrong by itself, but some are one too many.
Elements elements_at_fault(Cell fault, const OutputDiff& diff);
Inquiry inquire(const Problem& problem, const Flow& flow, const OutputDiff& diff, const Elements& elements);
/// Of one of `at_fault`, which must not be empty.
Story story_of_fault(const Problem& problem, const Flow& flow, const OutputDiff& diff, const Elements& at_fault);

}  // namespace kgrade
