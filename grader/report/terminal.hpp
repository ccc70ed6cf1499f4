#pragma once

#include <string>

#include "result/result.hpp"

namespace kgrade {

struct ReportStyle {
    bool colour = false;
    bool explain = false;  ///< Every count that the emulator made, not only the ones that matter most.
};

std::string terminal_report(const Result& result, ReportStyle style);

/// "70 of 70; 30 more need a GPU", "82.5 of 100", or "not graded".
std::string score_text(const Result& result);

/// "3,105 GB/s" or "9,132 GFLOP/s", as `rate` says.
std::string rate_text(const Timing& timing, Rate rate);

}  // namespace kgrade
