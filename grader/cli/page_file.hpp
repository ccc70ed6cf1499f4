#pragma once

#include <vector>

#include "report/result_html.hpp"
#include "system/files.hpp"

namespace kgrade {

/// Throws an InputError if a page at `path` would take the place of something else, as with `--html kernel.cu`.
void require_place_for_page(const fs::path& path);

/// Also says so, on stderr.
void write_page(const fs::path& path, const std::vector<CheckedFile>& files);

}  // namespace kgrade
