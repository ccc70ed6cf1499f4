// Every core builds and emulates, while each card times one submission at a time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/folder/result_folder.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

struct PipelineOrder {
    std::vector<const Student*> students;    ///< Their work on the judge's assignment is run.
    RunRecord blank_record;                  ///< With the fields that are the same for everyone.
    std::vector<fs::path> course_solutions;  ///< A record names the one that has the same device code.
    std::size_t jobs = 1;
};

/// How many submissions ran without the card, or at a smaller shape, by the words that say why.
using CardTroubles = std::map<std::string, std::size_t>;

/// The judge's trials must be set.
CardTroubles run_pipeline(SubmissionJudge& judge, const ResultFolder& folder, const PipelineOrder& order);

}  // namespace kgrade
