#pragma once

namespace kgrade {

/// Where a build's line information puts the student's files, wherever they were compiled.
constexpr const char* submission_root = "/submission/";

}  // namespace kgrade
