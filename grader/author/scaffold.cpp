#include "author/scaffold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {

Course scaffold_assignment(const fs::path& root, const std::string& name) {
    const auto allowed = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    if (name.empty() || name.size() > 64 || name[0] == '-' || !std::all_of(name.begin(), name.end(), allowed))
        throw InputError(fmt::format(
            "'{}' cannot name an assignment; use up to 64 letters, digits, '_' and '-', as in lab3_scan", name));
    for (const char* part : {"assignments", "reference", "datasets"}) {
        if (fs::exists(root / part / name))
            throw InputError(fmt::format("{} exists already; choose another name",
                                         (root / part / name).lexically_normal().string()));
    }
    const fs::path source = data_folder() / "grader/author/assignment_template";
    const bool new_course = !fs::exists(root / "assignments");
    for (const auto& [from, to] : {std::pair("assignment", "assignments"), {"reference", "reference"}}) {
        for (const auto& entry : fs::recursive_directory_iterator(source / from)) {
            if (!entry.is_regular_file()) continue;
            write_file(root / to / name / entry.path().lexically_relative(source / from),
                       replace_all(read_file(entry.path()), "@NAME@", name));
        }
    }
    if (new_course && !fs::exists(root / "course.toml"))
        write_file(root / "course.toml", read_file(source / "course.toml"));
    return Course::open(root);
}

}  // namespace kgrade
