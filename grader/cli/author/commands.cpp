#include "cli/author/commands.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "dataset/dataset.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {

void add_author_commands(Options& program) {
    add_new_command(program);
    add_validate_command(program);
    add_handout_command(program);

    Options dataset = program.command("dataset", "Make, check and convert datasets");
    add_dataset_generate_command(program, dataset);
    add_dataset_verify_command(program, dataset);
    add_dataset_show_command(program, dataset);
    add_dataset_import_command(program, dataset);
    add_dataset_export_command(program, dataset);
}

std::vector<std::string> chosen_assignments(const Course& course, const std::string& name) {
    if (!name.empty()) return assignments_in(course, {name});
    std::vector<std::string> names = course.assignment_names();
    if (names.empty())
        throw InputError(fmt::format("{} has no assignments; make one with: kgrade new NAME", course.root.string()));
    return names;
}

std::string assignment_of_dataset(const Course& course, const std::string& name, const fs::path& file) {
    if (!name.empty()) return name;
    const std::optional<std::string> by_path = course.assignment_for(file);
    try {
        const std::map<std::string, std::string> labels = read_labels(file);
        if (labels.contains("assignment")) return labels.at("assignment");
    } catch (const InputError&) {
        if (!by_path) throw;  // Otherwise the caller reports the damage in its own way.
    }
    if (by_path) return *by_path;
    throw InputError(fmt::format("{} does not name its assignment; add -a with one of {}", file.string(),
                                 join(course.assignment_names(), ", ")));
}

std::string shown_path(const fs::path& path) {
    const fs::path here = fs::current_path();
    if (lies_within(path, here)) return path.lexically_relative(here).string();
    return path.string();
}

}  // namespace kgrade
