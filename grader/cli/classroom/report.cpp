#include <fmt/core.h>

#include "classroom/pages/publish.hpp"
#include "cli/classroom/commands.hpp"
#include "system/page.hpp"

namespace kgrade {

void add_report_command(Options& program) {
    const auto folder = std::make_shared<std::string>();
    program.command("report", "Write a class's grades and pages again, after a change of points, policy or adjustments")
        .text("DIR", *folder, "", "The result folder", Options::Need::required)
        .action([folder, &program] {
            const Gradebook book(ResultFolder::open(*folder), program.course());
            fmt::print("{}", publish(book, book.grades(), stdout_takes_colour()));
            return exit_done;
        });
}

}  // namespace kgrade
