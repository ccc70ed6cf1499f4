#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "author/datasets/audit.hpp"
#include "cli/author/commands.hpp"
#include "cli/author/remark_printer.hpp"
#include "compile/toolchain.hpp"

namespace kgrade {
namespace {

struct DatasetVerifyRequest {
    std::vector<std::string> files;
    std::string assignment;
};

bool is_visible_dataset(const fs::path& file) {
    return file.extension() == ".h5" && !file.filename().string().starts_with('.');
}

/// Those that the spec lists, whether they are there or not, and then any others in the assignment's folder.
std::vector<fs::path> datasets_of(const Course& course, const Assignment& assignment) {
    std::vector<fs::path> files;
    for (const Case& one : assignment.cases) {
        if (!one.hidden) files.push_back(course.dataset_file(assignment.name, one.name));
    }
    std::set<fs::path> others;
    std::error_code no_datasets_folder;
    for (const auto& entry : fs::directory_iterator(files.front().parent_path(), no_datasets_folder)) {
        const bool listed = std::find(files.begin(), files.end(), entry.path()) != files.end();
        if (!listed && is_visible_dataset(entry.path())) others.insert(entry.path());
    }
    files.insert(files.end(), others.begin(), others.end());
    return files;
}

/// By assignment.
std::map<std::string, std::vector<fs::path>> datasets_to_verify(const DatasetVerifyRequest& request,
                                                                const Course& course) {
    std::map<std::string, std::vector<fs::path>> files;
    if (request.files.empty()) {
        for (const std::string& name : chosen_assignments(course, request.assignment))
            files[name] = datasets_of(course, course.assignment(name));
    }
    for (const std::string& file : request.files)
        files[assignment_of_dataset(course, request.assignment, file)].emplace_back(file);
    return files;
}

/// Null for a file that is no public case of the spec.
const Case* case_stored_in(const fs::path& file, const Course& course, const Assignment& assignment) {
    const fs::path real_file = fs::weakly_canonical(fs::absolute(file));
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        if (fs::weakly_canonical(course.dataset_file(assignment.name, one.name)) == real_file) return &one;
    }
    return nullptr;
}

Remark remark_on_audit(const fs::path& file, const Audit& audit) {
    const std::string name = shown_path(file);
    if (audit.condition == Audit::Condition::sound) return Remark::ok(name, "");
    if (audit.condition == Audit::Condition::missing) return Remark::error(name, "missing");
    if (audit.condition == Audit::Condition::damaged) return Remark::error(name, "unusable: " + audit.reason);
    return Remark::error(name, "stale: " + audit.reason);
}

int run_dataset_verify(const DatasetVerifyRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    const auto files_by_assignment = datasets_to_verify(request, course);
    const Toolchain toolchain = Toolchain::find();
    RemarkPrinter printer;
    std::set<std::string> to_generate;
    for (const auto& [name, files] : files_by_assignment) {
        const Problem problem = Problem::load(course, course.assignment(name), toolchain);
        for (const fs::path& file : files) {
            const Case* listed = case_stored_in(file, course, problem.assignment());
            if (listed == nullptr && request.files.empty()) {
                printer.print(Remark::warning(shown_path(file), "unused: the spec has no public case of this name"));
                continue;
            }
            const Audit audit = audit_dataset(course, problem, file, listed, Reading::full);
            printer.print(remark_on_audit(file, audit));
            const bool can_be_generated = audit.generated && listed != nullptr;
            if (audit.condition != Audit::Condition::sound && can_be_generated) to_generate.insert(name);
        }
    }
    fmt::print("{}\n", printer.totals());
    for (const std::string& name : to_generate)
        fmt::print("To write them afresh, run: kgrade dataset generate -a {}\n", name);
    return printer.has_errors() ? exit_failed : exit_done;
}

}  // namespace

void add_dataset_verify_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetVerifyRequest>();
    dataset.command("verify", "Find datasets that are damaged, wrong or stale")
        .list("FILE", request->files, "", "Datasets; all of the course's if none is named")
        .text("-a,--assignment", request->assignment, "NAME", "Only this assignment or lab")
        .action([request, &program] { return run_dataset_verify(*request, program.course()); });
}

}  // namespace kgrade
