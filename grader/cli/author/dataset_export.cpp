#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "author/text_files/writing.hpp"
#include "cli/author/commands.hpp"
#include "compile/toolchain.hpp"
#include "problem/problem.hpp"
#include "problem/provenance.hpp"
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
    if (name == "program") return TextFormat::program;
    if (name == "csv") return TextFormat::csv;
    if (name == "ppm" || name == "pgm") return TextFormat::images;
    throw InputError(
        fmt::format("unknown format '{}'; {}", name, suggest(name, {"libwb", "program", "csv", "ppm", "pgm"})));
}

void require_an_image(const Assignment& assignment) {
    if (std::ranges::any_of(assignment.arguments, &Argument::image)) return;
    throw InputError(
        fmt::format("{} has no image; in its spec, give such an argument `image = true`", assignment.name));
}

/// A dataset may leave its inputs to the generator, and an output to the oracle. A whole one needs no compiler.
void fill_in_arrays(Dataset& dataset, const Course& course, const Assignment& assignment, const fs::path& file) {
    const auto load_problem = [&] { return Problem::load(course, assignment, Toolchain::find()); };
    if (dataset.provenance.contains(provenance::inputs_from)) dataset = load_problem().with_made_inputs(dataset);
    for (const Argument* output : assignment.outputs()) {
        if (dataset.expected.contains(output->name)) continue;
        if (dataset.samples.contains(output->name)) {
            throw InputError(
                fmt::format("{} holds only samples of {}. Write it whole, and export that:\n"
                            "  kgrade dataset generate -a {} --case {} --full --out DIR",
                            file.string(), output->name, assignment.name, file.stem().string()));
        }
        const Problem problem = load_problem();
        const std::vector<Number> values =
            problem.oracle().evaluate(output->name, dataset.sizes, dataset.inputs, Precision::float64);
        dataset.expected[output->name] = Array::from_values(output->type, output->shape_at(dataset.sizes), values);
    }
}

int run_dataset_export(const DatasetExportRequest& request, const std::string& course_folder) {
    const TextFormat format = parse_text_format(request.format);
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(assignment_of_dataset(course, request.assignment, request.file));
    if (format == TextFormat::images) require_an_image(assignment);
    Dataset dataset = read_dataset(request.file, assignment, Reading::full);
    fill_in_arrays(dataset, course, assignment, request.file);

    const std::vector<fs::path> written = write_text_files(request.out, assignment, dataset, format);
    for (const fs::path& file : written) fmt::print("{}\n", file.string());
    return exit_done;
}

}  // namespace

void add_dataset_export_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetExportRequest>();
    dataset.command("export", "Write a dataset's arrays in libwb's text format, as CSV or as images")
        .text("FILE", request->file, "", "The dataset", Options::Need::required)
        .text("--out", request->out, "DIR", "The folder for the files", Options::Need::required)
        .text("--to", request->format, "libwb|program|csv|ppm",
              "The format; libwb by default. program is as a libwb program gets them; ppm writes grey images as PGM")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file does not name it")
        .action([request, &program] { return run_dataset_export(*request, program.course()); });
}

}  // namespace kgrade
