#pragma once

#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

/// The files that a command works on: `given`, unless it is empty. Then it is the kernel.cu in the working directory;
/// or else, in a handout, that of the named assignment, or those of all. Throws an InputError if there is none.
std::vector<std::string> solution_files(const Course& course, const std::vector<std::string>& given,
                                        const std::string& assignment);

}  // namespace kgrade
