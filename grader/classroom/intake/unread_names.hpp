#pragma once

#include "classroom/folder/records.hpp"

namespace kgrade {

/// For a run with no `--encoding`. Where it meets names that are not UTF-8, an earlier run may have read the same bytes
/// in their encoding, and then its names stay. Throws an InputError if a new student with such a name may be one of
/// `before`, since that would make one student into two.
void keep_names_read_before(ClassList& now, const ClassList& before);

}  // namespace kgrade
