// Telling which submissions have the same kernels as each other, or as one of the course's solutions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "judge/submission_judge.hpp"

namespace kgrade {

/// Equal for PTX that differs only in names, files, lines and comments. Empty where there is no kernel.
std::string device_code_digest(std::string_view ptx_text);

/// The reference and the right examples. Anyone can read the shipped ones.
std::vector<fs::path> course_solutions(const Course& course, const std::string& assignment);

/// The digest of one of those, from the cache. Empty if it does not build.
std::string device_code_of(const SubmissionJudge& judge, const fs::path& file);

}  // namespace kgrade
