#include <fmt/core.h>

#include "cli/commands.hpp"
#include "spec/course.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {

void add_list_command(Options& program) {
    program.command("list", "List the course's assignments").action([&program] {
        const Course course = Course::locate(program.course());
        Page page(stdout_takes_colour());
        for (const std::string& name : course.assignment_names()) {
            const Assignment assignment = course.assignment(name);
            page.gap()
                .put(name, Ink::bold)
                .line(fmt::format(": {} ({:g} points for correctness, {:g} for speed)", assignment.title,
                                  assignment.points.correctness, assignment.points.speed));
            page.paragraph(assignment.signature(), 2);
        }
        fmt::print("{}", page.text());
        return exit_done;
    });
}

}  // namespace kgrade
