#include "author/scaffold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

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
    for (const char* part : {"assignments", "reference", "datasets"}) {
        const fs::path folder = (root / part / name).lexically_normal();
        if (fs::exists(folder))
            throw InputError(fmt::format("{} exists already; choose another name", folder.string()));
    }
}

void copy_with_name(const fs::path& from, const fs::path& to, const std::string& name) {
    for (const auto& entry : fs::recursive_directory_iterator(from)) {
        if (!entry.is_regular_file()) continue;
        const std::string text = replace_all(read_file(entry.path()), "@NAME@", name);
        write_file(to / entry.path().lexically_relative(from), text);
    }
}

}  // namespace

Course scaffold_assignment(const fs::path& root, const std::string& name) {
    if (!can_name_assignment(name)) {
        throw InputError(
            fmt::format("'{}' cannot name an assignment; use up to {} letters, digits, '_' and '-', as in lab3_scan",
                        name, longest_assignment_name));
    }
    require_free_name(root, name);

    const fs::path source = data_folder() / "grader/author/assignment_template";
    const bool is_new_course = !fs::exists(root / "assignments") && !fs::exists(root / "course.toml");
    copy_with_name(source / "assignment", root / "assignments" / name, name);
    copy_with_name(source / "reference", root / "reference" / name, name);
    if (is_new_course) write_file(root / "course.toml", read_file(source / "course.toml"));
    return Course::open(root);
}

}  // namespace kgrade
