#pragma once

#include <vector>

#include "compile/submission.hpp"
#include "result/result.hpp"

namespace kgrade {

/// Gives each place in the result the student's own file name, and each finding the text of its lines. A file whose
/// quoted lines are not UTF-8 gets a notice.
void quote_source(Result& result, const Submission& submission);
/// The same for one finding. An allocation is named after the pointer in the line that made it.
void quote_source(Finding& finding, const Submission& submission);
/// An estimate is made after its result, and needs the names alone.
void restore_file_names(Estimate& estimate, const Submission& submission);

/// All that it names.
std::vector<SourceLine*> lines_of(Finding& finding);

}  // namespace kgrade
