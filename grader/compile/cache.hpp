#pragma once

#include <functional>
#include <string>

#include "system/files.hpp"

namespace kgrade {

/// The cache's folder for `key`. `fill` runs on an empty one unless it has already run to its end; other processes
/// wait.
fs::path cached_folder(const std::string& kind, const std::string& key,
                       const std::function<void(const fs::path&)>& fill);

}  // namespace kgrade
