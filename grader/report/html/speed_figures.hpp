// An estimate as bars. Each is empty where the result has nothing to draw.
#pragma once

#include "report/markup.hpp"
#include "result/result.hpp"

namespace kgrade {

/// The submission's speed among the ladder's and the reference's.
Markup ladder_figure(const Result& result);

/// For each timed case, what its longest launch waits for.
Markup limits_figure(const Result& result);

}  // namespace kgrade
