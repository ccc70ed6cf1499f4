// Where staff's files call the student's code, a compiler blames the caller. This names the student's part instead.
#pragma once

#include <optional>

#include "compile/staff_files.hpp"
#include "result/finding.hpp"

namespace kgrade {

/// What `error`, the first of a failed build, comes down to: a kernel that is missing or declared otherwise, or a
/// function that the course defines already. Empty if it is about anything else. `built` is completed.
std::optional<Finding> misfit_behind(const Finding& error, const Submission& built, const StaffFiles& staff,
                                     const std::string& function);

}  // namespace kgrade
