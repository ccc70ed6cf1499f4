#include "platforms/students_wheel.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <optional>

#include "classroom/intake/archive_reader.hpp"
#include "sandbox/child.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* how_to_make_wheel = "`tools/wheel --students DIR` makes one in a checkout";
constexpr double most_wheel_seconds = 4 * 3600;

bool is_for_staff_in_wheel(const std::string& path) {
    if (path.ends_with("/course.secret")) return true;
    return path.ends_with("/solution.cu") || (contains(path, "/assignments/") && contains(path, "/examples/"));
}

void require_fit_for_students(const fs::path& file) {
    bool has_kgrade = false;
    ArchiveReader reader(file);
    while (const std::optional<ArchiveMember> member = reader.next()) {
        if (member->kind == ArchiveMember::Kind::folder) continue;
        if (member->name.ends_with("bin/kgrade")) has_kgrade = true;
        if (!is_for_staff_in_wheel(member->name)) continue;
        throw InputError(fmt::format("{} holds {}, which students must not get. Give a wheel without the solutions; {}",
                                     file.string(), member->name, how_to_make_wheel));
    }
    if (!has_kgrade) throw InputError(fmt::format("{} does not hold kgrade; {}", file.string(), how_to_make_wheel));
}

}  // namespace

StudentsWheel StudentsWheel::read(const fs::path& file) {
    StudentsWheel wheel{.name = file.filename().string(), .bytes = read_file(file)};
    if (!wheel.name.starts_with("kgrade-") || !wheel.name.ends_with(".whl") || contains(wheel.name, " ")) {
        throw InputError(
            fmt::format("pip takes a wheel only under the name that it was made with, kgrade-VERSION-PLATFORM.whl, "
                        "and not as '{}'",
                        wheel.name));
    }
    try {
        require_fit_for_students(file);
    } catch (const ArchiveRefused& error) {
        throw InputError(fmt::format("cannot read {} as a wheel: {}", file.string(), error.what()));
    }
    return wheel;
}

StudentsWheel StudentsWheel::of_this_kgrade() {
    const std::optional<fs::path> tool = wheel_tool();
    if (!tool) throw InputError(fmt::format("name a wheel of kgrade with --wheel FILE; {}", how_to_make_wheel));
    const TemporaryFolder folder;
    const Command command{.arguments = {tool->string(), "--students", folder.path().string()},
                          .environment = whole_environment(),
                          .folder = fs::current_path()};
    const std::optional<Ending> ending = Child(command, STDERR_FILENO).wait_for(most_wheel_seconds);
    if (!ending || !ending->succeeded() || fs::is_empty(folder.path()))
        throw MachineError(fmt::format("{} made no wheel; name one with --wheel FILE", tool->string()));
    return read(fs::directory_iterator(folder.path())->path());
}

bool StudentsWheel::is_at_hand() {
    const std::optional<fs::path> tool = wheel_tool();
    return tool && *tool != data_folder() / "tools/wheel";
}

}  // namespace kgrade
