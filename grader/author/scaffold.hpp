#pragma once

#include "spec/course.hpp"

namespace kgrade {

/// Copies assignment_template into the course at `root`, which is made if need be. It has no datasets yet. Throws an
/// InputError for a name that is unfit or taken.
Course scaffold_assignment(const std::filesystem::path& root, const std::string& name);

}  // namespace kgrade
