// Grading on this machine.
#pragma once

#include <vector>

#include "classroom/folder/result_folder.hpp"
#include "classroom/run/order.hpp"
#include "classroom/run/run_settings.hpp"
#include "sandbox/confinement.hpp"

namespace kgrade {

/// Throws a MachineError where files cannot be confined, unless staff accept that.
void require_confinement(bool unconfined, FileConfinement files);

/// Runs those who need it, a part at a time, and stores each result as it ends.
void grade_here(const std::vector<PartOrder>& orders, const ClassList& list, const ResultFolder& folder,
                const Course& course, const RunSettings& settings);

}  // namespace kgrade
