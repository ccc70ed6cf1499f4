#pragma once

#include "report/html/allowance.hpp"
#include "report/markup.hpp"
#include "result/traced_case.hpp"

namespace kgrade {

/// The case's arrays as tables. Each output carries what the page's script lights up once it is chosen.
Markup arrays_figure(const TracedCase& traced, Allowance allowance);

}  // namespace kgrade
