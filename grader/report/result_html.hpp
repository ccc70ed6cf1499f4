// A result as part of a page that has `result_page_style`.
#pragma once

#include "compile/submission.hpp"
#include "report/markup.hpp"
#include "report/view.hpp"

namespace kgrade {

/// Findings, advice, cases and what was printed, then the source with the findings' lines marked.
Markup result_html(const ResultView& view, const Submission& submission);

/// A coloured label for a verdict's stored name.
Markup badge(std::string_view verdict);

}  // namespace kgrade
