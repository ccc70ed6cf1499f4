#pragma once

#include "report/speed_view.hpp"
#include "system/page.hpp"

namespace kgrade {

/// The estimate, then the limits and the advice. `in_full` gives all of the advice, and the whole ladder.
void put_speed(Page& page, const SpeedView& view, bool in_full);

}  // namespace kgrade
