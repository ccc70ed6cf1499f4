#include "sandbox/libraries.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "sandbox/confinement.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool is_library(const fs::path& file) {
    const std::string name = file.filename().string();
    return name.ends_with(".so") || contains(name, ".so.");
}

/// Not all that lies under such a name: services keep their homes under /var/lib.
bool is_for_libraries(const fs::path& folder) {
    const fs::path name = (folder / "").parent_path().filename();
    return name == "lib" || name == "lib64" || name.string().ends_with("-linux-gnu");
}

void add_library(std::set<fs::path>& paths, const fs::path& file) {
    paths.insert(is_for_libraries(file.parent_path()) ? file.parent_path() : file);
}

void add_loaded_libraries(std::set<fs::path>& paths) {
    const std::string maps = read_kernel_file("/proc/self/maps");
    std::set<fs::path> folders;
    for (const std::string_view line : split(maps, '\n')) {
        const fs::path file = line.substr(std::min(line.find('/'), line.size()));
        if (is_library(file)) folders.insert(file.parent_path());
    }
    // The loader knows a library by a link beside it, and the worker may need others than kgrade.
    for (const fs::path& folder : folders) {
        for (const fs::path& path : libraries_on(folder.string())) paths.insert(path);
    }
}

std::vector<fs::path> find_readable_libraries() {
    std::set<fs::path> paths;
    add_loaded_libraries(paths);
    for (const fs::path& path : libraries_on(environment_variable("LD_LIBRARY_PATH"))) paths.insert(path);
    for (const fs::path& folder : library_folders()) paths.insert(folder);
    return {paths.begin(), paths.end()};
}

}  // namespace

const std::vector<fs::path>& readable_libraries() {
    static const std::vector<fs::path> paths = find_readable_libraries();
    return paths;
}

std::vector<fs::path> libraries_on(std::string_view search_path) {
    std::set<fs::path> paths;
    for (const std::string_view folder : split(search_path, ':')) {
        const bool is_the_systems = lies_within(folder, "/usr/lib") || lies_within(folder, "/usr/lib64");
        if (!folder.starts_with('/') || is_the_systems) continue;
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(folder, ignored)) {
            if (!is_library(entry.path()) || !entry.is_regular_file(ignored)) continue;
            add_library(paths, entry.path());
            // A package manager's view holds only links to the packages' own folders.
            if (entry.is_symlink(ignored)) add_library(paths, fs::canonical(entry.path(), ignored));
        }
    }
    return {paths.begin(), paths.end()};
}

}  // namespace kgrade
