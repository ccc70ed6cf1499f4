#pragma once

#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

/// The files that a command works on: `given`, unless it is empty. Then it is the kernel.cu in the working directory,
/// or the files there that are named after the parts of the named lab. In a handout it is those of the named lab or
/// assignment, of the one whose folder this is, or of all. Throws an InputError if there is none.
std::vector<std::string> solution_files(const Course& course, const std::vector<std::string>& given,
                                        const std::string& assignment);

/// As `Course::choose_assignment`, but `named` may be a lab, and then the file's path says which part it is for.
std::string assignment_of_solution(const Course& course, const std::string& named, const std::string& file);

}  // namespace kgrade
