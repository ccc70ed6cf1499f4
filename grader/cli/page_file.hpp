#pragma once

#include <vector>

#include "report/result_html.hpp"
#include "system/files.hpp"

namespace kgrade {

/// Throws an InputError if a page at `path` would take the place of anything but an earlier one.
void require_place_for_page(const fs::path& path);

/// Follows a link. Says what it wrote, on stderr.
void write_page(const fs::path& path, const std::vector<CheckedFile>& files);

}  // namespace kgrade
