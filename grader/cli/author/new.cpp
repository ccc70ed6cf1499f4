#include <fmt/core.h>

#include <memory>

#include "author/datasets/generate.hpp"
#include "author/scaffold.hpp"
#include "cli/author/commands.hpp"
#include "compile/staff_files.hpp"
#include "problem/problem_files.hpp"
#include "report/table.hpp"
#include "report/words.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct NewRequest {
    std::string name;
    std::string original;
};

/// Never the installed course, which is where the other commands end up.
fs::path root_for_new_assignment(const std::string& course_folder) {
    if (!course_folder.empty()) return course_folder;
    return Course::nearest().value_or(fs::current_path());
}

void write_first_datasets(const Course& course, const std::string& name) {
    try {
        const SubmissionJudge judge(course, name, DeviceChoice::cpu);
        const Generator generator(judge);
        for (const Case& one : judge.assignment().cases) {
            if (one.hidden) continue;
            Progress progress;
            const auto show = [&](const std::string& step, double share) {
                progress.show_share(fmt::format("{}/{}: {}", name, one.name, step), share);
            };
            write_dataset(course.dataset_file(name, one.name), judge.assignment(), generator.generate(one, show));
        }
    } catch (const MachineError& error) {
        throw MachineError(
            fmt::format("{0} is written, but has no datasets: {1}\nThen run: kgrade dataset generate -a {0}", name,
                        error_text(error)));
    }
}

void print_files_to_edit(const Course& course, const std::string& name) {
    const fs::path folder = course.assignment_folder(name);
    Table table({{.align = Align::left}, {.align = Align::left}});
    table.add_row({shown_path(course.spec_file(name)), "the arguments, cases and points"});
    table.add_row({shown_path(course.oracle_file(name)), "the formula, in serial C++"});
    if (fs::exists(generator_file(course, name)))
        table.add_row({shown_path(generator_file(course, name)), "the inputs, from a seed"});
    table.add_row({shown_path(course.reference_file(name)), "the reference solution"});
    table.add_row({shown_path(folder / "kernel.cu"), "the students' stub"});
    const StaffFiles staff = StaffFiles::load(course, course.assignment(name));
    for (const auto& [path, text] : staff.supplied())
        table.add_row({shown_path(folder / path), "what students get, and cannot replace"});
    table.add_row({shown_path(folder / "README.md"), "the statement"});
    table.add_row({shown_path(folder / "examples"), "solutions that must pass, and in wrong/ some that must fail"});
    for (const std::string& line : table.lines()) fmt::print("  {}\n", trim(line));
}

Course scaffold(const NewRequest& request, const fs::path& root) {
    if (request.original.empty()) return scaffold_assignment(root, request.name);
    return scaffold_from(root, request.name, request.original);
}

int run_new(NewRequest request, const std::string& course_folder) {
    if (request.name.empty()) request.name = request.original;
    if (request.name.empty()) throw InputError("name the new assignment, as in: kgrade new lab1");
    const std::string& name = request.name;
    const Course course = scaffold(request, root_for_new_assignment(course_folder));
    const Lab lab = Lab::open(course, name);
    for (const std::string& part : lab.part_names()) write_first_datasets(course, part);

    if (request.original.empty()) {
        fmt::print("{} is a working assignment: c = alpha * a + b. To make it yours, edit\n", name);
    } else {
        fmt::print("{} is a working copy of \"{}\". To make it yours, edit\n", name, lab.title);
    }
    if (lab.has_own_file()) fmt::print("\n  {}  the parts and their weights\n", shown_path(lab_file(course, name)));
    for (const std::string& part : lab.part_names()) {
        fmt::print("\n");
        print_files_to_edit(course, part);
    }
    std::string arguments = name;
    if (!course_folder.empty()) arguments += " --course " + shell_quoted(course_folder);
    fmt::print("\nThen run\n\n  kgrade dataset generate -a {0}\n  kgrade validate {0}\n", arguments);
    return exit_done;
}

}  // namespace

void add_new_command(Options& program) {
    const auto request = std::make_shared<NewRequest>();
    program.command("new", "Start an assignment, in the nearest course or else in a new one here")
        .text("NAME", request->name, "", "The assignment's name; with --from, LAB by default")
        .text("--from", request->original, "LAB", "Copy a lab that comes with kgrade, such as scan or spmv")
        .action([request, &program] { return run_new(*request, program.course()); });
}

}  // namespace kgrade
