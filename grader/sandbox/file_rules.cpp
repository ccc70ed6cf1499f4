#include "sandbox/file_rules.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox/kernel_interface.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t read_access = landlock::read_file | landlock::read_folder | landlock::execute;
constexpr std::uint64_t write_access = read_access | landlock::write_file | landlock::remove_file |
                                       landlock::remove_folder | landlock::make_file | landlock::make_folder |
                                       landlock::refer | landlock::truncate;
constexpr std::uint64_t file_access =
    landlock::read_file | landlock::write_file | landlock::execute | landlock::truncate;

std::uint64_t handled_access() {
    std::uint64_t access = landlock::all_of_first_version;
    if (landlock_version() >= 2) access |= landlock::refer;
    if (landlock_version() >= 3) access |= landlock::truncate;
    return access;
}

/// Returns the place, which is empty if it is missing.
Descriptor allow(int rules, const char* path, std::uint64_t access) {
    Descriptor place(open(path, O_PATH | O_CLOEXEC));
    struct stat status {};
    if (!place || fstat(place.get(), &status) != 0) return {};
    landlock::PathBeneath rule{};
    rule.allowed_access = access & handled_access();
    if (!S_ISDIR(status.st_mode)) rule.allowed_access &= file_access;
    rule.descriptor = place.get();
    syscall(system_call::landlock_add_rule, rules, landlock::path_beneath, &rule, 0);
    return place;
}

/// A rule is tied to an inode. These file systems make a new one for a path that nobody has open, which the rule then
/// misses. Windows' drives under WSL2 are such.
bool forgets_inodes(const Descriptor& place) {
    constexpr long plan_9 = 0x01021997;
    constexpr long fuse = 0x65735546;
    struct statfs system {};
    return fstatfs(place.get(), &system) == 0 && (system.f_type == plan_9 || system.f_type == fuse);
}

/// Landlock cannot subtract, so a folder that holds something hidden is allowed entry by entry.
void add_around(std::vector<fs::path>& allowed, const fs::path& path, const std::vector<fs::path>& hidden) {
    if (std::find(hidden.begin(), hidden.end(), path) != hidden.end()) return;
    const auto lies_here = [&](const fs::path& one) { return lies_within(one, path); };
    if (std::none_of(hidden.begin(), hidden.end(), lies_here)) {
        allowed.push_back(path);
        return;
    }
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(path, ignored)) {
        if (!entry.is_symlink(ignored)) add_around(allowed, entry.path(), hidden);
    }
}

std::vector<fs::path> real_paths(const std::vector<fs::path>& paths) {
    std::vector<fs::path> real;
    for (const fs::path& path : paths) {
        std::error_code missing;
        fs::path found = fs::canonical(path, missing);
        if (!missing) real.push_back(std::move(found));
    }
    return real;
}

}  // namespace

int landlock_version() {
    static const long version = syscall(system_call::landlock_create_ruleset, nullptr, 0, landlock::ask_for_version);
    return static_cast<int>(std::max(version, 0L));
}

Descriptor make_file_rules(const Confinement& confinement, std::vector<Descriptor>& held) {
    const std::uint64_t handled = handled_access();
    Descriptor rules(static_cast<int>(syscall(system_call::landlock_create_ruleset, &handled, sizeof handled, 0)));
    if (!rules) throw_system_error("cannot make the sandbox's Landlock rules");
    const std::vector<fs::path> hidden = real_paths(confinement.hidden);
    std::vector<fs::path> readable;
    for (const fs::path& path : real_paths(confinement.readable)) add_around(readable, path, hidden);

    const auto allow_and_hold = [&](const fs::path& path, std::uint64_t access) {
        Descriptor place = allow(rules.get(), path.c_str(), access);
        if (forgets_inodes(place)) held.push_back(std::move(place));
    };
    for (const fs::path& path : readable) allow_and_hold(path, read_access);
    for (const fs::path& path : confinement.writable) allow_and_hold(path, write_access);
    return rules;
}

bool enforce_file_rules(int rules, Role role) {
    // The GPU driver names its threads through /proc/self, which means this process only after the fork.
    if (role == Role::worker) allow(rules, "/proc/self", write_access);
    return syscall(system_call::landlock_restrict_self, rules, 0) == 0;
}

}  // namespace kgrade
