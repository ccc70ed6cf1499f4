#pragma once

#include <vector>

#include "result/finding.hpp"

namespace kgrade {

/// Wrong, coarse or missing values: what nearly every fault comes to in the end.
bool is_about_output(const Finding& finding);

/// Of a race: both threads make a plain store, on one line.
bool is_one_store_twice(const Finding& race);

/// Puts the findings in the order of reading: roots, then the gravest. What follows from another finding comes straight
/// after that one, and is marked `folded`. It may be called again when more is known.
void put_causes_first(std::vector<Finding>& findings);

}  // namespace kgrade
