// The C++ that staff write for an assignment. It lies in reference/NAME, or beside the spec in a handout.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

// A course need not have these two.
std::filesystem::path generator_file(const Course& course, const std::string& name);
std::filesystem::path checker_file(const Course& course, const std::string& name);

/// Those of the oracle, the generator and the checker that exist. A handout needs them all.
std::vector<std::filesystem::path> problem_files(const Course& course, const std::string& name);

/// Of all of them, since each can change a grade. Stored results depend on this staying as it is.
std::string digest_of_problem_files(const Course& course, const std::string& name);

}  // namespace kgrade
