#pragma once

#include <optional>
#include <string>

namespace kgrade {

constexpr const char* grader_failed_words =
    "The grader failed, through no fault of yours. Upload again, and tell the staff if this comes back.";

/// What --points says, if it is given. Throws an InputError.
std::optional<double> gradescope_points(const std::string& option);

/// A results.json that holds no grade, and tells the student `why` and what to do.
std::string gradescope_results_without_grade(const std::string& why);

}  // namespace kgrade
