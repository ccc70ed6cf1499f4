#include "spec/course.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spec/settings.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int course_format = 1;
constexpr int secret_format = 1;

std::vector<std::string> names_under(const fs::path& root) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root / "assignments", ignored)) {
        if (fs::exists(entry.path() / "assignment.toml", ignored)) names.push_back(entry.path().filename().string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

}  // namespace

Course Course::open(const fs::path& root) {
    std::error_code ignored;
    if (!fs::is_directory(root / "assignments", ignored)) {
        throw InputError(fmt::format("{} is not a course: it has no assignments folder", root.string()));
    }
    Course course{fs::canonical(root)};
    const fs::path file = course.root / "course.toml";
    if (!fs::exists(file)) return course;
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(course_format);
    settings.allow_only({"format", "architecture", "card"});
    if (const auto architecture = settings.find("architecture")) {
        const std::string text = architecture->text();
        const auto number = text.starts_with("sm_") ? parse_integer(text.substr(3)) : std::nullopt;
        if (!number || *number < 50 || *number > 999) architecture->fail("an architecture is written like \"sm_80\"");
        course.architecture = static_cast<int>(*number);
    }
    if (const auto card = settings.find("card")) course.card = card->text();
    return course;
}

Course Course::locate(const fs::path& given) {
    if (!given.empty()) return open(given);
    std::error_code ignored;
    for (fs::path folder = fs::current_path(ignored); folder.has_relative_path(); folder = folder.parent_path()) {
        // Students have folders called "assignments" too.
        const bool marked = fs::exists(folder / "course.toml", ignored) && fs::exists(folder / "assignments", ignored);
        if (marked || !names_under(folder).empty()) return open(folder);
    }
    return open(data_folder());
}

std::vector<std::string> Course::assignment_names() const { return names_under(root); }

Assignment Course::assignment(const std::string& name) const {
    const std::vector<std::string> names = assignment_names();
    if (std::find(names.begin(), names.end(), name) == names.end()) {
        throw InputError(fmt::format("unknown assignment '{}'; {}", name, suggest(name, names)));
    }
    return parse_assignment(name, read_file(spec_file(name)), spec_file(name));
}

std::optional<std::string> Course::assignment_for(const fs::path& file) const {
    const std::vector<std::string> names = assignment_names();
    if (names.size() == 1) return names[0];
    for (fs::path part = fs::absolute(file).lexically_normal(); part.has_relative_path(); part = part.parent_path()) {
        const std::string stem = part.stem().string();
        if (std::find(names.begin(), names.end(), stem) != names.end()) return stem;
    }
    return std::nullopt;
}

fs::path Course::spec_file(const std::string& name) const { return root / "assignments" / name / "assignment.toml"; }
fs::path Course::reference_file(const std::string& name) const { return root / "reference" / name / "solution.cu"; }
fs::path Course::oracle_file(const std::string& name) const { return root / "reference" / name / "oracle.cpp"; }

fs::path Course::dataset_file(const std::string& name, const std::string& case_name) const {
    return root / "datasets" / name / (case_name + ".h5");
}

std::string Course::secret() const {
    const fs::path file = root / "course.secret";
    if (!fs::exists(file)) {
        if (access(root.c_str(), W_OK) != 0) {
            throw InputError(
                fmt::format("the course needs a secret, but {} cannot be written; copy the course to a folder of your "
                            "own and pass --course",
                            root.string()));
        }
        const fs::path ignore_file = root / ".gitignore";
        const std::string ignored = fs::exists(ignore_file) ? read_file(ignore_file) : "";
        if (!contains(ignored, "course.secret")) {
            replace_file(ignore_file,
                         ignored + (ignored.empty() || ignored.ends_with('\n') ? "" : "\n") + "course.secret\n");
        }
        const Descriptor lock = lock_file(cache_folder() / "secret.lock");
        if (!fs::exists(file)) {
            replace_file(file, [](const fs::path& draft) {
                write_file(draft, "");
                fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
                write_file(draft, fmt::format("format = {}\nsecret = \"{}{}\"\n", secret_format, random_digest().hex(),
                                              random_digest().hex()));
            });
        }
    }
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(secret_format);
    std::string secret = settings.at("secret").text();
    if (secret.size() < 32)
        settings.at("secret").fail("the secret is too short to be safe; it has 64 characters when kgrade makes it");
    return secret;
}

std::vector<fs::path> Course::secret_paths() const {
    std::vector<fs::path> paths{root, data_folder(), cache_folder()};
    for (const char* part : {"assignments", "reference", "datasets"})
        paths.push_back(root / part);  // They may be links.
    return paths;
}

}  // namespace kgrade
