#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "spec/course.hpp"
#include "spec/spec_reading.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

/// Reads the paths that one spec lists, each of which may come only once.
class ListedPaths {
public:
    ListedPaths(const fs::path& spec_file, const std::string& assignment_name) {
        // The copy of a spec that a result folder keeps has nothing beside it.
        std::error_code ignored;
        if (spec_file.filename() != "assignment.toml" || !fs::exists(spec_file, ignored)) return;
        const fs::path folder = spec_file.parent_path();
        folders_ = {folder, folder / "../../supplied" / assignment_name};  // The second is a handout's.
    }

    std::string read(const Setting& setting) {
        const fs::path written = setting.text();
        const fs::path path = written.lexically_normal();
        if (!path.has_filename() || path.is_absolute() || std::ranges::count(written, fs::path("..")) > 0) {
            setting.fail("this must be the path of a file in the assignment's folder, such as \"common.cuh\"");
        }
        if (path == stub_name) setting.fail(fmt::format("{} is the stub, which is not to be listed", stub_name));
        if (*path.begin() == "examples") setting.fail("nothing under examples/ goes to students; move the file out");
        if (!seen_.insert(path).second) setting.fail(fmt::format("{} is listed twice", path.string()));
        const auto holds_it = [&](const fs::path& folder) { return fs::is_regular_file(folder / path); };
        if (!folders_.empty() && std::ranges::none_of(folders_, holds_it)) {
            setting.fail(fmt::format("there is no file {} beside the spec", path.string()));
        }
        return path.string();
    }

    std::vector<std::string> read_all(const Setting& list) {
        std::vector<std::string> paths;
        for (const Setting& entry : list.items()) paths.push_back(read(entry));
        return paths;
    }

private:
    std::vector<fs::path> folders_;  ///< With none, files are not looked for.
    std::set<fs::path> seen_;
};

}  // namespace

void read_source_keys(const Setting& root, const fs::path& file, Assignment& assignment) {
    if (const auto function = root.find("function")) {
        assignment.function = read_cpp_name(*function);
        if (assignment.function == "main") function->fail("kgrade supplies main; give the function another name");
    }
    ListedPaths paths(file, assignment.name);
    if (const auto launcher = root.find("launcher")) assignment.launcher = paths.read(*launcher);
    if (const auto list = root.find("supplied")) assignment.supplied = paths.read_all(*list);
    if (const auto list = root.find("editable")) assignment.editable = paths.read_all(*list);
}

}  // namespace kgrade
