#include "sandbox/private_root.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr mode_t passage_only = 0111;

bool mount_empty_folder(const char* target) {
    return mount("tmpfs", target, "tmpfs", MS_NOSUID | MS_NODEV, "mode=111") == 0;
}

bool make_closed_file(const char* path) { return bool(Descriptor(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0))); }

bool mount_again(const char* source, const char* target) {
    return mount(source, target, nullptr, MS_BIND | MS_REC, nullptr) == 0;
}

/// The flags that the host has set must be given again, since a user namespace may not clear them.
bool remount_read_only(const char* target) {
    struct statfs system {};
    if (statfs(target, &system) != 0) return false;
    const unsigned long kept = system.f_flags & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
    return mount(nullptr, target, nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, nullptr) == 0;
}

}  // namespace

bool write_setting(const char* file, std::string_view value) {
    const Descriptor setting(open(file, O_WRONLY | O_CLOEXEC));
    return setting && write(setting.get(), value.data(), value.size()) == static_cast<ssize_t>(value.size());
}

PrivateRoot::PrivateRoot(const Command& command)
    : site_(fs::weakly_canonical("/tmp")),
      closed_file_(site_ + "/.closed"),
      user_map_(fmt::format("{0} {0} 1", geteuid())),
      group_map_(fmt::format("{0} {0} 1", getegid())) {
    for (const RootStep& step : plan_root(command)) {
        fs::path source = step.path;
        // What the site covers is still reached from the working folder.
        if (lies_within(source, site_)) source = source.lexically_relative(site_);
        if (step.action == RootStep::Action::make_link) source = step.link_target;
        steps_.push_back({.action = step.action, .source = source, .target = site_ + step.path.string()});
    }
}

bool PrivateRoot::enter() const {
    const char* site = site_.c_str();
    if (!enter_namespaces() || chdir(site) != 0) return false;
    if (!mount_empty_folder(site) || !make_closed_file(closed_file_.c_str())) return false;
    const mode_t inherited_mask = umask(0);
    if (!std::all_of(steps_.begin(), steps_.end(), [this](const Step& step) { return take(step); })) return false;
    umask(inherited_mask);
    return chroot(site) == 0 && chdir("/") == 0;
}

bool PrivateRoot::enter_namespaces() const {
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", user_map_) && write_setting("/proc/self/gid_map", group_map_) &&
           mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

bool PrivateRoot::take(const Step& step) const {
    using Action = RootStep::Action;
    const char* target = step.target.c_str();
    switch (step.action) {
        case Action::make_folder: return mkdir(target, passage_only) == 0;
        case Action::make_file: return make_closed_file(target);
        case Action::make_link: return symlink(step.source.c_str(), target) == 0;
        case Action::show: return mount_again(step.source.c_str(), target);
        case Action::make_read_only: return remount_read_only(target);
        case Action::make_inner_read_only:
            return remount_read_only(target) || errno == EACCES || errno == ENOENT || errno == EINVAL;
        case Action::cover_folder: return mount_empty_folder(target);
        case Action::cover_file: return mount_again(closed_file_.c_str(), target);
    }
    return false;
}

}  // namespace kgrade
