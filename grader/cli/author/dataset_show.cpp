#include <fmt/core.h>

#include <memory>

#include "author/datasets/summary.hpp"
#include "cli/author/commands.hpp"
#include "system/page.hpp"

namespace kgrade {
namespace {

struct DatasetShowRequest {
    std::vector<std::string> files;
    std::string assignment;
};

int run_dataset_show(const DatasetShowRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    const char* separator = "";
    for (const std::string& file : request.files) {
        const Assignment assignment = course.assignment(assignment_of_dataset(course, request.assignment, file));
        Page page(stdout_takes_colour());
        put_dataset_summary(page, file, assignment, read_dataset(file, assignment, Reading::full));
        fmt::print("{}{}", separator, page.text());
        separator = "\n";
    }
    return exit_done;
}

}  // namespace

void add_dataset_show_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetShowRequest>();
    dataset.command("show", "Print a dataset's shapes, statistics and provenance")
        .list("FILE", request->files, "", "Datasets", Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file does not name it")
        .action([request, &program] { return run_dataset_show(*request, program.course()); });
}

}  // namespace kgrade
