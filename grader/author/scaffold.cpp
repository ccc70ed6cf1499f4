#include "author/scaffold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t longest_assignment_name = 64;

bool is_name_character(unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '-';
}

bool can_name_assignment(const std::string& name) {
    if (name.empty() || name.size() > longest_assignment_name) return false;
    if (name.starts_with('-')) return false;  // It would read as an option.
    return std::all_of(name.begin(), name.end(), is_name_character);
}

void require_free_name(const fs::path& root, const std::string& name) {
    if (!can_name_assignment(name)) {
        throw InputError(
            fmt::format("'{}' cannot name an assignment; use up to {} letters, digits, '_' and '-', as in lab3_scan",
                        name, longest_assignment_name));
    }
    for (const char* part : {"assignments", "reference", "datasets"}) {
        const fs::path folder = (root / part / name).lexically_normal();
        if (fs::exists(folder))
            throw InputError(fmt::format("{} exists already; choose another name", folder.string()));
    }
}

fs::path folder_with_solutions(const char* path) {
    fs::path folder = data_folder() / path;
    if (!fs::exists(folder))
        throw InputError("this kgrade is the students' edition, which has no solutions to copy; install the whole one");
    return folder;
}

fs::path template_folder() { return folder_with_solutions("grader/author/assignment_template"); }

void start_course_if_new(const fs::path& root) {
    if (fs::exists(root / "assignments") || fs::exists(root / "course.toml")) return;
    write_file(root / "course.toml", read_file(template_folder() / "course.toml"));
}

/// The files are written anew, so that those of a read-only installation can be edited.
void copy_replacing(const fs::path& from, const fs::path& to, const std::string& old_text,
                    const std::string& new_text) {
    for (const auto& entry : fs::recursive_directory_iterator(from)) {
        if (!entry.is_regular_file()) continue;
        write_file(to / entry.path().lexically_relative(from),
                   replace_all(read_file(entry.path()), old_text, new_text));
    }
}

void copy_original(const Course& source, const std::string& original, const fs::path& root, const std::string& name) {
    for (const char* part : {"assignments", "reference"}) {
        const fs::path from = source.root / part / original;
        if (fs::exists(from)) copy_replacing(from, root / part / name, " -a " + original, " -a " + name);
    }
}

Course shipped_course_with(const std::string& original) {
    const fs::path semester = folder_with_solutions("examples/semester");
    std::vector<std::string> known;
    for (const fs::path& root : {semester, data_folder()}) {
        Course course = Course::open(root);
        for (const std::vector<std::string>& names : {course.assignment_names(), lab_names(course)}) {
            if (std::find(names.begin(), names.end(), original) != names.end()) return course;
            known.insert(known.end(), names.begin(), names.end());
        }
    }
    throw InputError(fmt::format("kgrade comes with no lab '{}'; {}", original, suggest(original, known)));
}

}  // namespace

Course scaffold_assignment(const fs::path& root, const std::string& name) {
    require_free_name(root, name);
    start_course_if_new(root);
    copy_replacing(template_folder() / "assignment", root / "assignments" / name, "@NAME@", name);
    copy_replacing(template_folder() / "reference", root / "reference" / name, "@NAME@", name);
    return Course::open(root);
}

Course scaffold_from(const fs::path& root, const std::string& name, const std::string& original) {
    const Course source = shipped_course_with(original);
    const Lab lab = Lab::open(source, original);
    std::vector<std::string> parts;
    if (lab.has_own_file()) parts = lab.part_names();

    require_free_name(root, name);
    for (const std::string& part : parts) {
        if (part == name || fs::exists(root / "assignments" / part) || fs::exists(root / "reference" / part)) {
            throw InputError(fmt::format("{} has a part called {}, and that name is taken; copy each part by itself",
                                         original, part));
        }
    }
    start_course_if_new(root);
    copy_original(source, original, root, name);
    for (const std::string& part : parts) copy_original(source, part, root, part);
    return Course::open(root);
}

}  // namespace kgrade
