// Grading on this machine.
#pragma once

#include <vector>

#include "classroom/folder/result_folder.hpp"
#include "classroom/run/run_settings.hpp"

namespace kgrade {

/// Throws a MachineError where there is no Landlock, unless staff accept that.
void require_confinement(bool unconfined, int landlock);

/// Runs those who need it, and stores each result as it ends.
void grade_here(const std::vector<Student>& students, const ResultFolder& folder, const Course& course,
                const RunSettings& settings);

}  // namespace kgrade
