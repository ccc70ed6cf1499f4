#include <fmt/core.h>

#include "author/generate.hpp"
#include "author/scaffold.hpp"
#include "cli/author/commands.hpp"
#include "report/words.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

int make_assignment(const std::string& name, const std::string& course_folder) {
    // Never the installed course, which is where the other commands end up.
    const fs::path root =
        course_folder.empty() ? Course::nearest().value_or(fs::current_path()) : fs::path(course_folder);
    const Course course = scaffold_assignment(root, name);
    try {
        const SubmissionJudge judge(course, name, DeviceChoice::cpu);
        const Generator generator(judge);
        for (const Case& one : judge.assignment().cases) {
            if (!one.hidden)
                write_dataset(course.dataset_file(name, one.name), judge.assignment(), generator.generate(one));
        }
    } catch (const MachineError& error) {
        throw MachineError(
            fmt::format("{} is written, but has no datasets: {}\nThen run: kgrade dataset generate -a {}", name,
                        error_text(error), name));
    }
    const fs::path folder = course.assignment_folder(name);
    const std::pair<fs::path, const char*> steps[] = {
        {course.spec_file(name), "the arguments, cases and points"},
        {course.oracle_file(name), "the formula, in serial C++"},
        {course.reference_file(name), "the reference solution"},
        {folder / "kernel.cu", "the students' stub"},
        {folder / "README.md", "the statement"},
        {folder / "examples", "solutions that must pass, and in wrong/ some that must fail"},
    };
    fmt::print("{} is a working assignment: c = alpha * a + b. To make it yours, edit\n\n", name);
    for (const auto& [file, role] : steps)
        fmt::print("  {:<{}}  {}\n", shown_path(file), shown_path(steps[0].first).size(), role);
    const std::string where = course_folder.empty() ? "" : " --course " + course_folder;
    fmt::print("\nThen run\n\n  kgrade dataset generate -a {0}{1}\n  kgrade validate {0}{1}\n", name, where);
    return exit_done;
}

}  // namespace

void add_new_command(Options& program) {
    const auto name = std::make_shared<std::string>();
    program.command("new", "Start an assignment, in the nearest course or else in a new one here")
        .text("NAME", *name, "", "The assignment's name", Options::Need::required)
        .action([name, &program] { return make_assignment(*name, program.course()); });
}

}  // namespace kgrade
