#pragma once

#include <string>
#include <vector>

#include "author/text_files/reading.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

struct ImportedDataset {
    Dataset dataset;
    std::vector<std::string> remarks;  ///< The files' own, and then the import's.
};

/// The inputs in the spec's types, with the reference's answers; the oracle's, where the reference is absent or cannot
/// run. Outputs among the files must agree with those. Throws an InputError if not.
ImportedDataset import_dataset(const SubmissionJudge& judge, const ArrayFiles& files);

}  // namespace kgrade
