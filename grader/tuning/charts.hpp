// The pictures on a sweep's page, as HTML and SVG that its style sheet colours.
#pragma once

#include "report/markup.hpp"
#include "tuning/sweep.hpp"

namespace kgrade {

/// Of the rate, or on the emulator of cache line use. The last macro runs across and the others down.
Markup heat_map(const Sweep& sweep, std::size_t shape);

/// Empty where nothing was timed, or the spec counts no arithmetic or no traffic.
Markup roofline(const Sweep& sweep, std::size_t shape);

}  // namespace kgrade
