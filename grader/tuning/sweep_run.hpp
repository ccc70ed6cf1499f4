#pragma once

#include <vector>

#include "estimate/card_description.hpp"
#include "judge/submission_judge.hpp"
#include "tuning/axes.hpp"
#include "tuning/sweep.hpp"

namespace kgrade {

struct SweepPlan {
    std::vector<Submission> files;
    std::vector<Axis> axes;
    std::vector<Sizes> shapes;  ///< If empty, the spec's timed ones.
    int jobs = 1;
    CardDescription card;  ///< To estimate for.
};

/// Shows its progress on stderr. Throws an InputError, before anything is built, for a macro that a file overrides or
/// never uses.
Sweep run_sweep(SubmissionJudge& judge, const SweepPlan& plan);

}  // namespace kgrade
