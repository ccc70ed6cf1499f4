// Looks in the source for the reasons behind a run's findings. The run says where to look, and with which values; a
// clue is given only where the text and the run agree. Nothing here changes a verdict.
#pragma once

#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "result/result.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// What was run.
struct ClueSetting {
    const Submission& submission;
    std::string entry = "main";
    const Assignment* assignment = nullptr;
    std::vector<CaseResult> cases;
    bool has_failed = false;  ///< Even if no finding says so.
};

/// Gives findings their clues, adds warnings for mistakes that no check has met, marks the roots and puts them first.
/// Places must have the student's own file names.
void add_clues(std::vector<Finding>& findings, const ClueSetting& setting);

}  // namespace kgrade
