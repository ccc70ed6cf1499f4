#include <fmt/core.h>

#include "cli/commands.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "tuning/bench_report.hpp"

namespace kgrade {
namespace {

int bench_command(std::vector<std::string> assignments, bool strict, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    if (assignments.empty()) assignments = course.assignment_names();
    const Bench bench = run_bench(course, assignments);
    fmt::print("{}", bench_report(bench, stdout_takes_colour()));
    if (bench.faulted()) return exit_not_graded;
    return strict && !bench.meets_every_target() ? exit_failed : exit_done;
}

}  // namespace

void add_bench_command(Options& program) {
    const auto assignments = std::make_shared<std::vector<std::string>>();
    const auto strict = std::make_shared<bool>();
    program.command("bench", "Time the references beside their libraries, and measure the card's ceilings")
        .list("-a,--assignment", *assignments, "NAME", "Only this assignment; may be repeated")
        .flag("--strict", *strict, "Exit with status 1 unless every reference is seen to meet its target")
        .action([assignments, strict, &program] { return bench_command(*assignments, *strict, program.course()); });
}

}  // namespace kgrade
