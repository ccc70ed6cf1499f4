#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace kgrade {

/// What a worker or a built program may have to load: the system's libraries, those that kgrade itself has loaded, and
/// those on LD_LIBRARY_PATH.
const std::vector<std::filesystem::path>& readable_libraries();

/// For a list of folders such as LD_LIBRARY_PATH. A careless one may name a home folder, so only a folder that is
/// plainly for libraries is given whole. Of any other, the libraries are.
std::vector<std::filesystem::path> libraries_on(std::string_view search_path);

}  // namespace kgrade
