#include "system/installation.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <vector>

#include "system/environment.hpp"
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

/// Of an installed kgrade: what holds bin/, libexec/ and share/.
fs::path installed_tree() { return helper_folder().parent_path().parent_path(); }

/// Whether this kgrade came in a wheel or a pack, which hold the same tree.
bool is_bundle() {
    return data_folder() == installed_tree() / "share/kgrade" && fs::exists(installed_tree() / "wheel.py");
}

/// Code is loaded from the cache, so another user's folder will not do.
bool is_ours_to_write(const fs::path& folder) {
    struct stat status {};
    if (stat(folder.c_str(), &status) != 0) return false;
    return status.st_uid == geteuid() && access(folder.c_str(), W_OK) == 0;
}

fs::path find_cache_folder() {
    std::vector<fs::path> places;
    const auto offer = [&](const char* variable, const char* below) {
        const fs::path folder = environment_variable(variable);
        if (!folder.empty()) places.push_back(folder / below);
    };
    offer("KGRADE_CACHE", ".");
    offer("XDG_CACHE_HOME", "kgrade");
    offer("HOME", ".cache/kgrade");
    places.emplace_back(fmt::format("/tmp/kgrade-cache-{}", geteuid()));
    for (const fs::path& place : places) {
        std::error_code ignored;
        if (fs::create_directories(place, ignored)) fs::permissions(place, fs::perms::owner_all, ignored);
        if (is_ours_to_write(place)) return fs::canonical(place);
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

fs::path student_template() { return data_folder() / "student_template"; }

fs::path cache_folder() {
    static const fs::path folder = find_cache_folder();
    return folder;
}

std::optional<fs::path> python_packages_folder() {
    if (!is_bundle()) return std::nullopt;
    // Only pip leaves this record beside the tree. Around a pack may lie anybody's programs.
    fs::path packages = installed_tree().parent_path();
    std::error_code unreadable;
    for (const fs::path& entry : fs::directory_iterator(packages, unreadable)) {
        if (entry.extension() == ".dist-info" && entry.filename().string().starts_with("kgrade-")) return packages;
    }
    return std::nullopt;
}

fs::path time_zone_folder() {
    fs::path chosen = environment_variable("TZDIR");
    if (!chosen.empty()) return chosen;
    fs::path bundled = installed_tree() / "lib/share/zoneinfo";
    if (is_bundle() && fs::exists(bundled)) return bundled;
    return "/usr/share/zoneinfo";
}

std::optional<fs::path> wheel_tool() {
    if (is_bundle()) return installed_tree() / "wheel.py";
    fs::path of_checkout = data_folder() / "tools/wheel";
    if (fs::exists(of_checkout)) return of_checkout;
    return std::nullopt;
}

}  // namespace kgrade
