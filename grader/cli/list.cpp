#include <fmt/core.h>

#include "cli/commands.hpp"
#include "spec/lab.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t detail_indent = 2;

void list_lab(Page& page, const Course& course, const Lab& lab) {
    page.gap().put(lab.name, Ink::bold);
    page.line(fmt::format(": {} (a lab of {})", lab.title, counted(lab.parts.size(), "part")));
    for (const LabPart& part : lab.parts) {
        const double worth = lab.worth(course.assignment(part.name));
        page.paragraph(fmt::format("{}: {:.4g} points", part_file_name(part.name), worth), detail_indent);
    }
}

int list_assignments(const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    Page page(stdout_takes_colour());
    for (const std::string& name : course.assignment_names()) {
        const Assignment assignment = course.assignment(name);
        const Points& points = assignment.points;
        page.gap().put(name, Ink::bold);
        page.line(fmt::format(": {} ({:g} points for correctness, {:g} for speed)", assignment.title,
                              points.correctness, points.speed));
        page.paragraph(assignment.signature(), detail_indent);
    }
    for (const std::string& name : lab_names(course)) list_lab(page, course, Lab::open(course, name));
    fmt::print("{}", page.text());
    return exit_done;
}

}  // namespace

void add_list_command(Options& program) {
    Options command = program.command("list", "List the course's assignments and labs");
    command.action([&program] { return list_assignments(program.course()); });
}

}  // namespace kgrade
