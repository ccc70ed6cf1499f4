#pragma once

#include "result/result.hpp"
#include "system/page.hpp"

namespace kgrade {

/// Every kernel's resources, and every line's counts.
void put_counts(Page& page, const Result& result);

}  // namespace kgrade
