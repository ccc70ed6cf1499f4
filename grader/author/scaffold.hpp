// The files of a new assignment, with no datasets yet. The course at `root` is made if need be. A name that is unfit or
// taken is an InputError, and nothing is written then.
#pragma once

#include "spec/course.hpp"

namespace kgrade {

/// Copies assignment_template.
Course scaffold_assignment(const std::filesystem::path& root, const std::string& name);

/// Copies `original`, which is one of the labs that come with kgrade. The parts of a lab keep their names.
Course scaffold_from(const std::filesystem::path& root, const std::string& name, const std::string& original);

}  // namespace kgrade
