#include "system/installation.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <vector>

#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

fs::path find_helper_folder() {
    const fs::path home = fs::canonical("/proc/self/exe").parent_path();
    // The last candidate serves the test programs, which lie deeper in the build folder.
    for (const char* place : {".", "../libexec/kgrade", "../../.."}) {
        if (fs::exists(home / place / "kgrade-worker")) return fs::canonical(home / place);
    }
    throw MachineError(fmt::format("kgrade-worker is missing beside {}; build or install kgrade again", home.string()));
}

fs::path find_data_folder() {
    const fs::path helpers = helper_folder();
    std::vector<fs::path> places{helpers / "../../share/kgrade", helpers / ".."};
    if (fs::exists(helpers / "source-folder")) {
        const std::string recorded = read_file(helpers / "source-folder");
        places.emplace_back(recorded.substr(0, recorded.find('\n')));
    }
    for (const fs::path& place : places) {
        if (fs::exists(place / "student_template") && fs::exists(place / "grader/runtime")) return fs::canonical(place);
    }
    throw MachineError("kgrade's student_template folder is missing; build or install kgrade again");
}

fs::path find_cache_folder() {
    std::vector<fs::path> places;
    const auto offer = [&](const char* variable, const char* below) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') places.push_back(fs::path(value) / below);
    };
    offer("KGRADE_CACHE", ".");
    offer("XDG_CACHE_HOME", "kgrade");
    offer("HOME", ".cache/kgrade");
    places.emplace_back(fmt::format("/tmp/kgrade-cache-{}", geteuid()));
    for (const fs::path& place : places) {
        std::error_code ignored;
        if (fs::create_directories(place, ignored)) fs::permissions(place, fs::perms::owner_all, ignored);
        // Code is loaded from here, so another user's folder will not do.
        struct stat status {};
        if (stat(place.c_str(), &status) == 0 && status.st_uid == geteuid() && access(place.c_str(), W_OK) == 0) {
            return fs::canonical(place);
        }
    }
    throw MachineError("no folder for kgrade's cache can be written; set KGRADE_CACHE to one");
}

}  // namespace

fs::path helper_folder() {
    static const fs::path folder = find_helper_folder();
    return folder;
}

fs::path data_folder() {
    static const fs::path folder = find_data_folder();
    return folder;
}

fs::path cache_folder() {
    static const fs::path folder = find_cache_folder();
    return folder;
}

}  // namespace kgrade
