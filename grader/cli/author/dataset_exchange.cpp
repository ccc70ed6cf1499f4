// dataset import and dataset export.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "author/import.hpp"
#include "cli/author/commands.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct ExchangeRequest {
    std::vector<std::string> files;
    std::string file;
    std::string assignment;
    std::string out;
    std::string shape;
    std::string format = "libwb";
    std::string device = "auto";
};

/// With its own name forgotten, --out takes the first input's.
void require_replaceable(const fs::path& out) {
    std::string start(4, ' ');
    if (!fs::exists(out) || (std::ifstream(out).read(start.data(), 4) && start == "\x89HDF")) return;
    throw InputError(fmt::format(
        "{} exists and is no dataset, so it is not replaced; --out names the new file, such as case.h5", out.string()));
}

void print_case_line(const Course& course, const Assignment& assignment, const fs::path& out, const Sizes& sizes) {
    const std::string name = out.stem().string();
    const auto is_listed = [&](const Case& one) { return one.name == name && one.sizes == sizes; };
    if (fs::weakly_canonical(out) != fs::weakly_canonical(course.dataset_file(assignment.name, name)) ||
        std::any_of(assignment.cases.begin(), assignment.cases.end(), is_listed)) {
        return;
    }
    fmt::print("To grade with it, add this to the cases in {}:\n  {{ name = \"{}\", sizes = {{ {} }}{} }},\n",
               shown_path(course.spec_file(assignment.name)), name,
               replace_all(replace_all(assignment.describe(sizes), " ", ", "), "=", " = "),
               scale_for(assignment, sizes) == Scale::small ? "" : ", scale = \"large\"");
}

int import_files(const ExchangeRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(request.assignment);
    require_replaceable(request.out);
    TextFiles files = read_text_files(request.files, assignment,
                                      request.shape.empty() ? Sizes{} : assignment.parse_sizes(request.shape));
    const Dataset dataset =
        import_dataset(SubmissionJudge(course, assignment.name, parse_device_choice(request.device)), files);
    write_dataset(request.out, assignment, dataset);
    for (const std::string& remark : files.remarks) fmt::print("{}\n", printable(remark));
    fmt::print("{}: {} at {}, expected values from {}\n", request.out, assignment.name,
               assignment.describe(dataset.sizes), dataset.provenance.at("expected_from"));
    print_case_line(course, assignment, fs::absolute(request.out), dataset.sizes);
    return exit_done;
}

void fill_in_outputs(Dataset& dataset, const Course& course, const Assignment& assignment, const std::string& file) {
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) {
        if (dataset.expected.contains(output->name)) continue;
        if (dataset.samples.contains(output->name)) {
            throw InputError(
                fmt::format("{} holds only samples of {}. Write it whole, and export that:\n  kgrade dataset generate "
                            "-a {} --case {} --full --out DIR",
                            file, output->name, assignment.name, fs::path(file).stem().string()));
        }
        const Oracle oracle(Toolchain::find(), assignment, course.oracle_file(assignment.name));
        dataset.expected[output->name] =
            Array::from_values(output->type, output->shape_at(dataset.sizes),
                               oracle.evaluate(output->name, dataset.sizes, dataset.inputs, ElementType::float64));
    }
}

int export_files(const ExchangeRequest& request, const std::string& course_folder) {
    if (request.format != "libwb" && request.format != "csv")
        throw InputError(
            fmt::format("unknown format '{}'; {}", request.format, suggest(request.format, {"libwb", "csv"})));
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(assignment_of_dataset(course, request.assignment, request.file));
    Dataset dataset = read_dataset(request.file, assignment, Reading::whole);
    fill_in_outputs(dataset, course, assignment, request.file);
    for (const fs::path& file : write_text_files(request.out, assignment, dataset,
                                                 request.format == "csv" ? TextFormat::csv : TextFormat::libwb))
        fmt::print("{}\n", file.string());
    return exit_done;
}

}  // namespace

void add_exchange_commands(Options& program, Options& dataset) {
    const auto request = std::make_shared<ExchangeRequest>();
    dataset.command("import", "Make a dataset from files in libwb's text format or CSV")
        .list("FILE", request->files, "", "The inputs in solve's order, then perhaps the outputs; or their folder",
              Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment", Options::Need::required)
        .text("--out", request->out, "F.h5", "The dataset to write", Options::Need::required)
        .text("--shape", request->shape, "m=8,n=10,k=4", "The sizes, where the files do not tell them")
        .text("--device", request->device, "auto|gpu|cpu", "Where the reference runs a large case")
        .action([request, &program] { return import_files(*request, program.course()); });
    dataset.command("export", "Write a dataset's arrays in libwb's text format or as CSV")
        .text("FILE", request->file, "", "The dataset", Options::Need::required)
        .text("--out", request->out, "DIR", "The folder for the files", Options::Need::required)
        .text("--to", request->format, "libwb|csv", "The format; libwb by default")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file does not name it")
        .action([request, &program] { return export_files(*request, program.course()); });
}

}  // namespace kgrade
