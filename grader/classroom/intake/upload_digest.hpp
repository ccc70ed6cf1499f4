// Telling whether a student's upload has changed.
#pragma once

#include <string>

#include "classroom/intake/upload.hpp"

namespace kgrade {

/// It does not depend on the order or the names of the source files, nor on `--encoding`.
std::string upload_digest(const StudentUpload& upload);
/// For a lab of parts, where a file's name and its folder's say which part it is for.
std::string upload_digest_with_names(const StudentUpload& upload);

/// Whether `stored` has this upload's digest, as an older result folder would have it.
bool has_older_digest(const StudentUpload& upload, const Student& stored);

}  // namespace kgrade
