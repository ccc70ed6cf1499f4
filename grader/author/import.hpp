#pragma once

#include "author/text_files.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// The inputs in the spec's types, with the reference's answers; the oracle's, where the reference is absent or cannot
/// run. Outputs among the files must agree with those. Throws an InputError if not, and adds to the files' remarks.
Dataset import_dataset(const SubmissionJudge& judge, TextFiles& files);

}  // namespace kgrade
