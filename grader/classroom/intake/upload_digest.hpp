// Telling whether a student's upload has changed.
#pragma once

#include <string>

#include "classroom/intake/upload.hpp"

namespace kgrade {

/// It does not depend on the order or the names of the source files, nor on `--encoding`.
std::string upload_digest(const StudentUpload& upload);

/// Whether `stored` is this upload's digest, as any format of result folder has it.
bool has_digest(const StudentUpload& upload, const std::string& stored);

}  // namespace kgrade
