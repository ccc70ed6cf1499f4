#pragma once

#include <string>

#include "spec/course.hpp"

namespace kgrade {

/// The definitions that student_template/native/assignment.hpp declares: the arguments, and the public cases.
std::string native_description(const Course& course, const Assignment& assignment);

}  // namespace kgrade
