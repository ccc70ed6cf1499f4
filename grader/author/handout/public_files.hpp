// Everything that goes into a handout, which is laid out as a course of its own.
#pragma once

#include <string>
#include <vector>

#include "analysis/speed_record.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// The statement, the stub, the public part of the spec, the oracle and the public datasets.
void write_assignment_files(const Course& course, const std::string& name, const SpeedRecord& record,
                            const Course& handout);

/// What the assignments share: the README, the settings and the Meson project.
void write_project_files(const Course& course, const std::vector<std::string>& names, const SpeedRecord& record,
                         const Course& handout);

}  // namespace kgrade
