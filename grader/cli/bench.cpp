#include <fmt/core.h>

#include "cli/commands.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "tuning/bench_report.hpp"

namespace kgrade {
namespace {

int bench_command(std::vector<std::string> assignments, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    if (assignments.empty()) assignments = course.assignment_names();
    const Bench bench = run_bench(course, assignments);
    fmt::print("{}", bench_report(bench, stdout_takes_colour()));
    return bench.faulted() ? exit_not_graded : exit_done;
}

}  // namespace

void add_bench_command(Options& program) {
    const auto assignments = std::make_shared<std::vector<std::string>>();
    program.command("bench", "Time the references beside their libraries, and measure the card's ceilings")
        .list("-a,--assignment", *assignments, "NAME", "Only this assignment; may be repeated")
        .action([assignments, &program] { return bench_command(*assignments, program.course()); });
}

}  // namespace kgrade
