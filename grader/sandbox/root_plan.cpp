#include "sandbox/root_plan.hpp"

#include <mntent.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>

#include "system/files.hpp"

namespace kgrade {
namespace {

/// Of two that are asked for one path, the later in this list holds.
enum class Access { unstated, readable, hidden, writable };

struct Place {
    Access access = Access::unstated;
    bool is_on_a_way = false;  ///< Some path of the command's leads through it or to it.
    bool is_folder = true;
    fs::path link_target;
};

/// In this order, a folder is followed by all that lies in it.
using Places = std::map<fs::path, Place>;

/// Notes each folder and link on the way from the real folder `here`. Returns the real path, if there is such a file.
std::optional<fs::path> follow(Places& places, fs::path here, const fs::path& path, int links_left) {
    for (const fs::path& name : path) {
        if (name == "." || name.empty()) continue;
        if (name == ".." || name == "/") {
            here = name == "/" ? name : here.parent_path();
            continue;
        }
        std::error_code error;
        const fs::file_status status = fs::symlink_status(here / name, error);
        if (error || links_left == 0) return std::nullopt;
        Place& place = places[here / name];
        place.is_on_a_way = true;
        place.is_folder = fs::is_directory(status);
        if (!fs::is_symlink(status)) {
            here /= name;
            continue;
        }
        place.link_target = fs::read_symlink(here / name, error);
        const std::optional<fs::path> real = follow(places, here, place.link_target, links_left - 1);
        if (!real) return std::nullopt;
        here = *real;
    }
    return here;
}

void add_place(Places& places, const fs::path& path, Access access) {
    constexpr int most_links = 40;
    const std::optional<fs::path> real = follow(places, "/", fs::absolute(path), most_links);
    if (real && *real != "/") places[*real].access = std::max(places[*real].access, access);
}

void add_hidden_place(Places& places, const fs::path& path) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    if (missing) return;
    Place& place = places[real];
    place.access = std::max(place.access, Access::hidden);
    place.is_folder = fs::is_directory(real, missing);
}

Places places_of(const Command& command, const Confinement& confinement) {
    Places places;
    for (const fs::path& path : confinement.readable) add_place(places, path, Access::readable);
    for (const fs::path& path : confinement.writable) add_place(places, path, Access::writable);
    for (const fs::path& path : confinement.hidden) add_hidden_place(places, path);
    // nvcc and the loader find a program's own folder through /proc/self/exe.
    const bool is_trusted = confinement.role == Role::compiler || confinement.role == Role::worker;
    if (is_trusted) add_place(places, "/proc", Access::readable);

    add_place(places, command.folder, Access::unstated);
    if (!command.arguments.empty()) add_place(places, command.folder / command.arguments[0], Access::unstated);
    // A site's /home or /opt is often a link, which paths that are built into programs go through.
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/", ignored)) {
        if (!entry.is_symlink(ignored)) continue;
        places[entry.path()] = {.is_on_a_way = true, .link_target = fs::read_symlink(entry.path(), ignored)};
    }
    return places;
}

std::vector<fs::path> mount_points() {
    const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "re"), endmntent);
    std::vector<fs::path> points;
    mntent entry{};
    char line[2 * PATH_MAX];
    while (table && getmntent_r(table.get(), &entry, line, sizeof line) != nullptr) {
        // Looking at a place where something is mounted on demand would have it mounted.
        if (std::string_view(entry.mnt_type) != "autofs") points.emplace_back(entry.mnt_dir);
    }
    return points;
}

class RootPlanner {
public:
    void add(const fs::path& path, const Place& place) {
        while (!enclosing_.empty() && !is_under(path, enclosing_.back().path)) enclosing_.pop_back();
        const Access around = enclosing_.empty() ? Access::hidden : enclosing_.back().access;
        if (around == Access::writable) return;
        if (around == Access::hidden && place.is_on_a_way) make(path, place);
        if (place.access == Access::unstated || place.access == around) return;

        enclosing_.push_back({.path = path, .access = place.access});
        if (place.access == Access::hidden) {
            steps.push_back({place.is_folder ? Action::cover_folder : Action::cover_file, path});
            return;
        }
        steps.push_back({Action::show, path});
        if (place.access == Access::readable) make_read_only(path);
    }

    std::vector<RootStep> steps;

private:
    using Action = RootStep::Action;

    struct Mount {
        fs::path path;
        Access access;
    };

    static bool is_under(const fs::path& path, const fs::path& folder) {
        return path.native().starts_with(folder.native() + '/');
    }

    void make(const fs::path& path, const Place& place) {
        if (!place.link_target.empty()) {
            steps.push_back({Action::make_link, path, place.link_target});
        } else if (place.is_folder) {
            steps.push_back({Action::make_folder, path});
        } else if (place.access == Access::readable || place.access == Access::writable) {
            steps.push_back({Action::make_file, path});
        }
    }

    void make_read_only(const fs::path& path) {
        steps.push_back({Action::make_read_only, path});
        for (const fs::path& point : mount_points_) {
            if (is_under(point, path)) steps.push_back({Action::make_inner_read_only, point});
        }
    }

    std::vector<fs::path> mount_points_ = mount_points();
    std::vector<Mount> enclosing_;
};

}  // namespace

std::vector<RootStep> plan_root(const Command& command) {
    const Confinement& confinement = command.confinement.value();
    RootPlanner planner;
    for (const auto& [path, place] : places_of(command, confinement)) planner.add(path, place);
    // The GPU driver names its threads through it. It means the child only after the fork.
    if (confinement.role == Role::worker) planner.steps.push_back({RootStep::Action::show, "/proc/self"});
    return planner.steps;
}

}  // namespace kgrade
