#pragma once

#include <functional>
#include <string>

#include "classroom/export/zip.hpp"
#include "system/files.hpp"

namespace kgrade {

/// Adds the files under `folder`, if it exists, with `prefix` before their paths. Links are followed. What systems and
/// editors leave behind stays out, as does each file or folder that `leaves_out` names.
void pack_folder(ZipEntries& entries, const fs::path& folder, const fs::path& prefix,
                 const std::function<bool(const fs::path&)>& leaves_out = {});

/// The text of one of the files in platforms/scripts.
std::string platform_script(const std::string& name);

}  // namespace kgrade
