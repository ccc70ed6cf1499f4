// Which person on the roster an upload belongs to.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "classroom/intake/roster.hpp"
#include "classroom/intake/upload.hpp"

namespace kgrade {

/// Equal for one person under any of their ids: who they are on the roster, or else their id.
using Identity = std::pair<const Enrolled*, std::string>;

Identity identity_of(const Student& student, const Roster& roster);

/// One upload for each student, with all of their files. Each member of a group gets the group's.
std::vector<StudentUpload> one_upload_each(const std::vector<StudentUpload>& pieces, const Roster& roster);

/// Adds those on the roster who handed in nothing, and marks those who are not on it.
void reconcile_with_roster(std::vector<Student>& students, const Roster& roster);

}  // namespace kgrade
