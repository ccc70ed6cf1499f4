#pragma once

#include <string>

#include "report/view.hpp"
#include "result/result.hpp"

namespace kgrade {

struct ReportStyle {
    bool colour = false;
    bool explain = false;  ///< Every finding and every count, not only the ones that matter most.
    bool totals = true;    ///< The closing lines, with the points and the verdict.
};

std::string terminal_report(const Result& result, ReportStyle style);

}  // namespace kgrade
