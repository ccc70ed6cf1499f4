#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

namespace kgrade {

/// Paths, in UTF-8, and contents.
using ZipEntries = std::vector<std::pair<std::string, std::string>>;

/// `programs` are the paths that are marked executable.
std::string zip_of(const ZipEntries& entries, const std::set<std::string>& programs = {});

}  // namespace kgrade
