#pragma once

#include "classroom/grades/gradebook.hpp"

namespace kgrade {

/// Writes grades.csv, index.html and feedback/. Returns the summary for the terminal, with whose grade has moved since
/// grades.csv was last written.
std::string publish(const Gradebook& book, const std::vector<Grade>& grades, bool colour);

}  // namespace kgrade
