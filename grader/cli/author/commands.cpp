#include "cli/author/commands.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {

void add_authoring_commands(Options& program) {
    add_new_command(program);
    add_validate_command(program);
    add_handout_command(program);
    Options dataset = program.command("dataset", "Make, check and convert datasets");
    add_generate_command(program, dataset);
    add_inspect_commands(program, dataset);
    add_exchange_commands(program, dataset);
}

std::vector<std::string> chosen_assignments(const Course& course, const std::string& name) {
    if (!name.empty()) return {name};
    std::vector<std::string> names = course.assignment_names();
    if (names.empty())
        throw InputError(fmt::format("{} has no assignments; make one with: kgrade new NAME", course.root.string()));
    return names;
}

std::string assignment_of_dataset(const Course& course, const std::string& name, const fs::path& file) {
    if (!name.empty()) return name;
    const std::optional<std::string> by_path = course.assignment_for(file);
    try {
        if (const auto labels = read_labels(file); labels.contains("assignment")) return labels.at("assignment");
    } catch (const InputError&) {
        if (!by_path) throw;  // Otherwise the caller reports the damage in its own way.
    }
    if (by_path) return *by_path;
    throw InputError(fmt::format("{} does not name its assignment; add -a with one of {}", file.string(),
                                 join(course.assignment_names(), ", ")));
}

std::string shown_path(const fs::path& path) {
    const fs::path here = fs::current_path();
    return (lies_within(path, here) ? path.lexically_relative(here) : path).string();
}

void Tally::print(const Remark& remark) {
    constexpr std::size_t message_column = 24;
    const bool error = remark.level == Remark::Level::error;
    const bool warning = remark.level == Remark::Level::warning;
    errors_ += error ? 1 : 0;
    warnings_ += warning ? 1 : 0;
    Page page(stdout_takes_colour());
    page.tab(2).put(error ? "FAIL" : warning ? "warn" : "ok", error ? Ink::red : warning ? Ink::yellow : Ink::green);
    page.tab(8).put(remark.subject);
    const std::size_t start = std::max(message_column, 10 + display_width(remark.subject));
    if (start + display_width(remark.message) <= page_width && !contains(remark.message, "\n")) {
        page.tab(start).line(remark.message, error || warning ? Ink::plain : Ink::dim);
    } else {
        page.end_line().paragraph(remark.message, 8);
    }
    fmt::print("{}", page.text());
    std::fflush(stdout);
}

std::string Tally::text() const { return counted(errors_, "error") + ", " + counted(warnings_, "warning"); }

}  // namespace kgrade
