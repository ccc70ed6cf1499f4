#pragma once

#include <string>

#include "tuning/sweep.hpp"

namespace kgrade {

std::string sweep_report(const Sweep& sweep, bool colour);

/// One row for each variant at each shape. docs/sweep.md lists the columns.
std::string sweep_csv(const Sweep& sweep);

/// One file, with no script and nothing to fetch.
std::string sweep_page(const Sweep& sweep);

}  // namespace kgrade
