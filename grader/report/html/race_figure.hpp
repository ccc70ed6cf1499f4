#pragma once

#include "report/markup.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// The two accesses side by side, between the barriers that do not part them. Empty but for a race of two threads.
Markup race_figure(const Finding& finding);

}  // namespace kgrade
