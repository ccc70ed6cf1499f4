// Everything that goes into a handout, which is laid out as a course of its own.
#pragma once

#include <string>
#include <vector>

#include "analysis/speed_record.hpp"
#include "compile/staff_files.hpp"
#include "spec/course.hpp"
#include "spec/lab.hpp"

namespace kgrade {

/// Of a lab of several parts: its definition and its statement. They go first, since they name its parts' files.
void write_lab_files(const Course& course, const Lab& lab, const Course& handout);

/// The statement, the sources, the public part of the spec, the programs that judge it and the public datasets.
void write_assignment_files(const Course& course, const std::string& name, const SpeedRecord& record,
                            const Course& handout);

/// What students find in an assignment's folder: the stub as `main_file`, and staff's other files beside it.
void write_sources(const StaffFiles& staff, const std::filesystem::path& main_file);

/// clangd's settings, and VS Code's tasks.
void write_editor_files(const std::vector<std::string>& names, const Course& handout);

/// What the assignments share: the settings and the Meson project.
void write_project_files(const Course& course, const std::vector<std::string>& names, const SpeedRecord& record,
                         const Course& handout);

/// `wheel` is the name of the file that students install, if the handout has one.
std::string handout_readme(const Course& course, const std::vector<Lab>& labs, const Course& handout,
                           const std::string& wheel);

}  // namespace kgrade
