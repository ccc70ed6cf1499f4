#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "author/datasets/import.hpp"
#include "cli/author/commands.hpp"
#include "problem/provenance.hpp"
#include "spec/case_entry.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

struct DatasetImportRequest {
    std::vector<std::string> files;
    std::string assignment;
    std::string out;
    std::string shape;
    Encoding encoding;
    std::string device = "auto";
};

bool is_hdf5(const fs::path& file) {
    std::string start(hdf5_signature.size(), '\0');
    std::ifstream(file).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == hdf5_signature;
}

/// Someone who forgets the name after --out gives it the first input's.
void require_replaceable(const fs::path& out) {
    if (!fs::exists(out) || is_hdf5(out)) return;
    throw InputError(fmt::format(
        "{} exists and is no dataset, so it is not replaced; --out names the new file, such as case.h5", out.string()));
}

/// Whether the file lies where the spec would look for a case, and the spec does not have it yet.
bool could_join_spec(const Course& course, const Assignment& assignment, const fs::path& file, const Case& imported) {
    const fs::path case_file = course.dataset_file(assignment.name, imported.name);
    if (fs::weakly_canonical(fs::absolute(file)) != fs::weakly_canonical(case_file)) return false;
    const auto is_same = [&](const Case& one) { return one.name == imported.name && one.sizes == imported.sizes; };
    return std::none_of(assignment.cases.begin(), assignment.cases.end(), is_same);
}

void print_spec_line(const Course& course, const Assignment& assignment, const Case& imported) {
    fmt::print("To grade with it, add this to the cases in {}:\n  {},\n", shown_path(course.spec_file(assignment.name)),
               case_entry(assignment, imported));
}

int run_dataset_import(const DatasetImportRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(request.assignment);
    const fs::path out = request.out;
    require_replaceable(out);

    ReadingHints hints{.encoding = request.encoding};
    if (!request.shape.empty()) hints.sizes = assignment.parse_sizes(request.shape);
    const ArrayFiles files = read_text_files(request.files, assignment, hints);
    const SubmissionJudge judge(course, assignment.name, parse_device_choice(request.device));
    const auto [dataset, remarks] = import_dataset(judge, files);
    write_dataset(out, assignment, dataset);

    for (const std::string& remark : remarks) fmt::print("{}\n", printable(remark));
    fmt::print("{}: {} at {}, expected values from {}\n", request.out, assignment.name,
               assignment.describe(dataset.sizes), dataset.provenance.at(provenance::expected_from));
    const Case imported{
        .name = out.stem().string(),
        .sizes = dataset.sizes,
        .scale = scale_for(assignment, dataset.sizes),
    };
    if (could_join_spec(course, assignment, out, imported)) print_spec_line(course, assignment, imported);
    return exit_done;
}

}  // namespace

void add_dataset_import_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetImportRequest>();
    dataset.command("import", "Make a dataset from files in libwb's text format, CSV, PPM or PGM")
        .list("FILE", request->files, "",
              "The inputs in the order of the arguments, then perhaps the outputs; or their folder",
              Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment", Options::Need::required)
        .text("--out", request->out, "F.h5", "The dataset to write", Options::Need::required)
        .text("--shape", request->shape, "m=8,n=10,k=4", "The sizes, where the files do not tell them")
        .encoding(request->encoding, "the files")
        .device(request->device, "Where the reference runs a large case")
        .action([request, &program] { return run_dataset_import(*request, program.course()); });
}

}  // namespace kgrade
