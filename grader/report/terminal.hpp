#pragma once

#include <string>

#include "report/view.hpp"
#include "result/result.hpp"
#include "system/page.hpp"

namespace kgrade {

struct ReportStyle {
    bool colour = false;
    bool explain = false;  ///< Every finding and every count, not only the ones that matter most.
    bool brief = false;    ///< For one screen: what is left out is there to be had with `explain`.
    bool totals = true;    ///< The closing lines, with the points and the verdict.
};

std::string terminal_report(const Result& result, ReportStyle style);

Ink ink_of(Verdict verdict);
Ink ink_of(Severity severity);
/// The headline, which is never cut since editors read it, and the lines of source that the finding is about.
void put_start_of_finding(Page& page, const Finding& finding, const FindingWords& words, const std::string& file);

}  // namespace kgrade
