// A result as part of a page that has `result_page_assets`.
#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "report/markup.hpp"
#include "report/view.hpp"

namespace kgrade {

/// Which of a page's results one is. They share the page's anchors, and its 2 MB.
struct PagePart {
    std::size_t number = 1;
    std::size_t count = 1;
};

/// Findings, the arrays of a small case, speed, the source with its margin, the cases and what was printed.
Markup result_html(const ResultView& view, const Submission& submission, PagePart part = {});

/// What starts a part's section of a page. Its anchor is "part1" for the first.
Markup part_banner(std::size_t number, const std::string& heading);

/// A coloured label for a verdict's stored name.
Markup badge(std::string_view verdict);

struct CheckedFile {
    Result result;
    Submission submission;
};

/// The whole page of `kgrade check`.
std::string check_page(const std::vector<CheckedFile>& files);
/// Whether `check_page` made this.
bool is_check_page(std::string_view text);

}  // namespace kgrade
