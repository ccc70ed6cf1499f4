// Whether the files that students get can come back in an upload, and be graded as theirs.
#pragma once

#include <vector>

#include "author/validation/remark.hpp"
#include "compile/staff_files.hpp"
#include "spec/lab.hpp"

namespace kgrade {

/// Says whose each file is, since that may have been inferred, and which would not reach students or the grader.
std::vector<Remark> review_staff_files(const Course& course, const Assignment& assignment, const StaffFiles& staff);

/// What a lab of several parts adds to those: that one upload with no folders gives each part its own files.
std::vector<Remark> review_lab(const Course& course, const Lab& lab);

}  // namespace kgrade
