#pragma once

#include <string>

#include "report/view.hpp"
#include "result/result.hpp"
#include "system/page.hpp"

namespace kgrade {

struct ReportStyle {
    bool colour = false;
    bool explain = false;  ///< Every finding and every count, not only the ones that matter most.
    bool totals = true;    ///< The closing lines, with the points and the verdict.
};

std::string terminal_report(const Result& result, ReportStyle style);

Ink ink_of(Verdict verdict);
Ink ink_of(Severity severity);
/// A finding's line and the related one, in the order that they stand in the file.
void put_source_lines(Page& page, const Finding& finding);

}  // namespace kgrade
