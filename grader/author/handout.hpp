#pragma once

#include <functional>

#include "judge/submission_judge.hpp"

namespace kgrade {

/// Writes the students' copy of these assignments. Only files known to be public are copied, so whatever else lies in
/// the course stays there. `folder` must be new or empty, and is left so after a failure. `note` gets what the
/// instructor should know.
void write_handout(const Course& course, const std::vector<std::string>& names, DeviceChoice device,
                   const fs::path& folder, const std::function<void(const std::string&)>& note);

}  // namespace kgrade
