// A submission's source on a page.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "report/html/allowance.hpp"
#include "report/markup.hpp"
#include "result/result.hpp"

namespace kgrade {

/// Said under a line.
struct MarginNote {
    SourceLine where;
    Severity severity = Severity::note;
    std::string text;
};

/// These lines of one file, with their neighbours.
Markup excerpt(const Submission& submission, const std::string& file, const std::set<SourceLine>& flagged);

/// Every file, with the notes and each line's cost. A line that ran opens to show its counts and its warps. `prefix`
/// starts the name of each anchor.
Markup annotated_source(const Submission& submission, const Result& result, const std::vector<MarginNote>& notes,
                        const std::string& prefix, Allowance allowance);

/// That of a line in `annotated_source`.
std::string line_anchor(const Submission& submission, const SourceLine& where, const std::string& prefix);

}  // namespace kgrade
