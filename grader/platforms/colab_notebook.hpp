// A handout as a notebook for Colab. Its first cell carries the handout, and scripts/colab_setup.py is that cell's
// code.
#pragma once

#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

/// `names` are the labs or assignments that `handout` was written for; the notebook takes nothing from anywhere else.
/// It installs kgrade from `wheel_url`, or if that is empty, from a wheel that the student uploads.
std::string colab_notebook(const Course& handout, const std::vector<std::string>& names, const std::string& wheel_url);

}  // namespace kgrade
