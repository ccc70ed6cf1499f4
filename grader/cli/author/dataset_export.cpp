#include <fmt/core.h>

#include <memory>

#include "author/text_files/writing.hpp"
#include "cli/author/commands.hpp"
#include "compile/toolchain.hpp"
#include "problem/problem.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct DatasetExportRequest {
    std::string file;
    std::string assignment;
    std::string out;
    std::string format = "libwb";
};

TextFormat parse_text_format(const std::string& name) {
    if (name == "libwb") return TextFormat::libwb;
    if (name == "csv") return TextFormat::csv;
    throw InputError(fmt::format("unknown format '{}'; {}", name, suggest(name, {"libwb", "csv"})));
}

/// A dataset may leave an output to the oracle.
void fill_in_outputs(Dataset& dataset, const Course& course, const Assignment& assignment, const fs::path& file) {
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) {
        if (dataset.expected.contains(output->name)) continue;
        if (dataset.samples.contains(output->name)) {
            throw InputError(
                fmt::format("{} holds only samples of {}. Write it whole, and export that:\n"
                            "  kgrade dataset generate -a {} --case {} --full --out DIR",
                            file.string(), output->name, assignment.name, file.stem().string()));
        }
        const Problem problem = Problem::load(course, assignment, Toolchain::find());
        const std::vector<Number> values =
            problem.oracle().evaluate(output->name, dataset.sizes, dataset.inputs, Precision::float64);
        dataset.expected[output->name] = Array::from_values(output->type, output->shape_at(dataset.sizes), values);
    }
}

int run_dataset_export(const DatasetExportRequest& request, const std::string& course_folder) {
    const TextFormat format = parse_text_format(request.format);
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(assignment_of_dataset(course, request.assignment, request.file));
    Dataset dataset = read_dataset(request.file, assignment, Reading::full);
    fill_in_outputs(dataset, course, assignment, request.file);

    const std::vector<fs::path> written = write_text_files(request.out, assignment, dataset, format);
    for (const fs::path& file : written) fmt::print("{}\n", file.string());
    return exit_done;
}

}  // namespace

void add_dataset_export_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetExportRequest>();
    dataset.command("export", "Write a dataset's arrays in libwb's text format or as CSV")
        .text("FILE", request->file, "", "The dataset", Options::Need::required)
        .text("--out", request->out, "DIR", "The folder for the files", Options::Need::required)
        .text("--to", request->format, "libwb|csv", "The format; libwb by default")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file does not name it")
        .action([request, &program] { return run_dataset_export(*request, program.course()); });
}

}  // namespace kgrade
