#pragma once

#include <string>
#include <vector>

#include "author/handout/rehearsal.hpp"
#include "execution/hardware.hpp"
#include "spec/course.hpp"
#include "system/files.hpp"

namespace kgrade {

/// Writes the students' copy of these assignments and labs. Only files known to be public are copied, so whatever else
/// lies in the course stays there. `folder` must be new or empty, and is left so after a failure. If `wheel` names a
/// file, the README says to install it; the caller puts it there.
void write_handout(const Course& course, const std::vector<std::string>& names, DeviceChoice device,
                   const fs::path& folder, const TellInstructor& tell, const std::string& wheel = {});

}  // namespace kgrade
