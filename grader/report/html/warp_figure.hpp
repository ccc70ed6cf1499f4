#pragma once

#include "report/markup.hpp"
#include "result/warp_request.hpp"

namespace kgrade {

/// The warp's lanes, over the cache lines or the banks that they use. Empty for a request that contradicts itself.
Markup warp_figure(const WarpRequest& request);

}  // namespace kgrade
