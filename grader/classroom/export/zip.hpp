#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kgrade {

/// Paths, in UTF-8, and contents.
using ZipEntries = std::vector<std::pair<std::string, std::string>>;

std::string zip_of(const ZipEntries& entries);

}  // namespace kgrade
