#pragma once

#include "classroom/folder/records.hpp"

namespace kgrade {

/// For a run that meets names which are not UTF-8, and has no `--encoding`. An earlier run may have read the same bytes
/// in their encoding, and then its names stay. Throws an InputError if a student of `before` is lost for want of it,
/// since the unread id would make one student into two.
void keep_names_read_before(ClassList& now, const ClassList& before);

}  // namespace kgrade
