#pragma once

#include <string>

#include "tuning/bench.hpp"

namespace kgrade {

std::string bench_report(const Bench& bench, bool colour);

}  // namespace kgrade
