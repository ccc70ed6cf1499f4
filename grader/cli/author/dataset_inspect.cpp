// dataset verify and dataset show.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "author/audit.hpp"
#include "author/summary.hpp"
#include "cli/author/commands.hpp"
#include "system/page.hpp"

namespace kgrade {
namespace {

struct InspectRequest {
    std::vector<std::string> files;
    std::string assignment;
};

Remark remark_on(const fs::path& file, const Audit& audit) {
    const std::string name = shown_path(file);
    switch (audit.condition) {
        case Condition::sound: return {Remark::Level::ok, name, ""};
        case Condition::missing: return {Remark::Level::error, name, "missing"};
        case Condition::damaged: return {Remark::Level::error, name, "unusable: " + audit.reason};
        default: return {Remark::Level::error, name, "stale: " + audit.reason};
    }
}

/// Those that the spec lists, whether they are there or not, and then any others in the assignment's folder.
std::vector<fs::path> datasets_of(const Course& course, const Assignment& assignment) {
    std::vector<fs::path> files;
    for (const Case& one : assignment.cases) {
        if (!one.hidden) files.push_back(course.dataset_file(assignment.name, one.name));
    }
    std::set<fs::path> others;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(files[0].parent_path(), ignored)) {
        const bool known = std::find(files.begin(), files.end(), entry.path()) != files.end();
        if (!known && entry.path().extension() == ".h5" && !entry.path().filename().string().starts_with('.'))
            others.insert(entry.path());
    }
    files.insert(files.end(), others.begin(), others.end());
    return files;
}

const Case* case_of(const Course& course, const Assignment& assignment, const fs::path& file) {
    for (const Case& one : assignment.cases) {
        if (!one.hidden && fs::weakly_canonical(course.dataset_file(assignment.name, one.name)) ==
                               fs::weakly_canonical(fs::absolute(file)))
            return &one;
    }
    return nullptr;
}

int verify(const InspectRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    std::map<std::string, std::vector<fs::path>> work;
    for (const std::string& file : request.files)
        work[assignment_of_dataset(course, request.assignment, file)].emplace_back(file);
    if (request.files.empty()) {
        for (const std::string& name : chosen_assignments(course, request.assignment))
            work[name] = datasets_of(course, course.assignment(name));
    }
    const Toolchain toolchain = Toolchain::find();
    Tally tally;
    std::set<std::string> to_generate;
    for (const auto& [name, files] : work) {
        const Assignment assignment = course.assignment(name);
        const Oracle oracle(toolchain, assignment, course.oracle_file(name));
        for (const fs::path& file : files) {
            const Case* listed = case_of(course, assignment, file);
            if (listed == nullptr && request.files.empty()) {
                tally.print(
                    {Remark::Level::warning, shown_path(file), "unused: the spec has no public case of this name"});
                continue;
            }
            const Audit audit = audit_dataset(course, assignment, oracle, file, listed, Reading::whole);
            tally.print(remark_on(file, audit));
            if (audit.condition != Condition::sound && audit.generated && listed != nullptr) to_generate.insert(name);
        }
    }
    fmt::print("{}\n", tally.text());
    for (const std::string& name : to_generate)
        fmt::print("To write them afresh, run: kgrade dataset generate -a {}\n", name);
    return tally.sound() ? exit_done : exit_failed;
}

int show(const InspectRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    for (const std::string& file : request.files) {
        const Assignment assignment = course.assignment(assignment_of_dataset(course, request.assignment, file));
        fmt::print(
            "{}{}", &file == request.files.data() ? "" : "\n",
            dataset_summary(file, assignment, read_dataset(file, assignment, Reading::whole), stdout_takes_colour()));
    }
    return exit_done;
}

}  // namespace

void add_inspect_commands(Options& program, Options& dataset) {
    const auto request = std::make_shared<InspectRequest>();
    dataset.command("verify", "Find datasets that are damaged, wrong or stale")
        .list("FILE", request->files, "", "Datasets; all of the course's if none is named")
        .text("-a,--assignment", request->assignment, "NAME", "Only this assignment")
        .action([request, &program] { return verify(*request, program.course()); });
    dataset.command("show", "Print a dataset's shapes, statistics and provenance")
        .list("FILE", request->files, "", "Datasets", Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file does not name it")
        .action([request, &program] { return show(*request, program.course()); });
}

}  // namespace kgrade
