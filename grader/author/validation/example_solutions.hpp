// The solutions that come with an assignment, and what each must do.
#pragma once

#include <string>
#include <vector>

#include "author/validation/remark.hpp"
#include "author/validation/uploads.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

struct ExampleSolution {
    enum class Role { reference, stub, right, wrong };

    Role role = Role::right;
    fs::path file;
    std::string name;
};

/// In the order of the roles.
std::vector<ExampleSolution> example_solutions_of(const Course& course, const std::string& assignment);

/// Hands it in, and runs what intake takes on the judge's trials. Throws a MachineError if the machine keeps it from
/// being judged. `card` is what the judge surveys for, if it does.
Remark review_example(const SubmissionJudge& judge, const TrialUploads& uploads, const ExampleSolution& example,
                      const CardDescription& card);

}  // namespace kgrade
