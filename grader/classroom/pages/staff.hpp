// What staff read. These show hidden cases.
#pragma once

#include "classroom/grades/statistics.hpp"

namespace kgrade {

/// index.html.
std::string class_page(const Gradebook& book, const std::vector<Grade>& grades);
/// For the terminal.
std::string class_summary(const Gradebook& book, const std::vector<Grade>& grades, bool colour);
/// One student's grade, result, files, history and source.
std::string student_dossier(const Gradebook& book, const Student& student, bool colour);

/// The command that settles an undecided student.
std::string decision_command(const Gradebook& book, const Student& student);

}  // namespace kgrade
