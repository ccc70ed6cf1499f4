#include <fmt/core.h>

#include "cli/commands.hpp"
#include "spec/course.hpp"
#include "system/page.hpp"

namespace kgrade {
namespace {

int list_assignments(const std::string& course_folder) {
    constexpr std::size_t signature_indent = 2;
    const Course course = Course::locate(course_folder);
    Page page(stdout_takes_colour());
    for (const std::string& name : course.assignment_names()) {
        const Assignment assignment = course.assignment(name);
        const Points& points = assignment.points;
        page.gap().put(name, Ink::bold);
        page.line(fmt::format(": {} ({:g} points for correctness, {:g} for speed)", assignment.title,
                              points.correctness, points.speed));
        page.paragraph(assignment.signature(), signature_indent);
    }
    fmt::print("{}", page.text());
    return exit_done;
}

}  // namespace

void add_list_command(Options& program) {
    Options command = program.command("list", "List the course's assignments");
    command.action([&program] { return list_assignments(program.course()); });
}

}  // namespace kgrade
