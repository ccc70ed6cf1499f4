#pragma once

#include <functional>

#include "author/validation/remark.hpp"
#include "judge/submission_judge.hpp"

namespace kgrade {

/// Proves an assignment sound: its data, then its reference, its stub and each example, graded as uploads are.
/// `say` gets each remark as it is made. Throws a MachineError where the machine, not the assignment, is at fault.
void validate_assignment(SubmissionJudge& judge, const std::function<void(const Remark&)>& say);

}  // namespace kgrade
