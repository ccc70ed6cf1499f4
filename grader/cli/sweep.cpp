#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/solution_files.hpp"
#include "execution/grading_card.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/job_limits.hpp"
#include "system/page.hpp"
#include "system/unicode.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_run.hpp"

namespace kgrade {
namespace {

constexpr int most_default_jobs = 16;
constexpr int most_jobs = 256;

struct SweepRequest {
    std::vector<std::string> files;
    std::string assignment;
    std::vector<std::string> definitions;
    std::vector<std::string> shapes;
    std::string device = "auto";
    std::string card;
    std::string out;
    Encoding encoding;
    int jobs = std::min(static_cast<int>(usable_jobs()), most_default_jobs);
};

std::vector<Submission> load_files(const std::vector<std::string>& paths, const Encoding& encoding) {
    std::vector<Submission> files;
    for (const std::string& path : paths) {
        Submission file = Submission::load(path, encoding);
        if (std::count(paths.begin(), paths.end(), path) > 1) throw InputError(path + " is given twice");
        const auto is_namesake = [&](const std::string& other) { return fs::path(other).filename() == file.name; };
        if (std::count_if(paths.begin(), paths.end(), is_namesake) > 1) file.name = path;
        files.push_back(std::move(file));
    }
    return files;
}

/// A shape that is given twice is measured once.
std::vector<Sizes> parse_shapes(const Assignment& assignment, const std::vector<std::string>& texts) {
    std::vector<Sizes> shapes;
    for (const std::string& text : texts) {
        const Sizes sizes = assignment.parse_sizes(text);
        if (std::find(shapes.begin(), shapes.end(), sizes) == shapes.end()) shapes.push_back(sizes);
    }
    return shapes;
}

/// Before the work, so that none of it is lost to a mistyped folder.
void prepare_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
    if (error) throw InputError(fmt::format("cannot write to the folder {}: {}", folder.string(), error.message()));
}

void write_sweep_files(const Sweep& sweep, const fs::path& folder) {
    replace_file(folder / "sweep.csv", sweep_csv(sweep));
    replace_file(folder / "sweep.html", sweep_page(sweep));
    fmt::print(stderr, "Wrote {0}.csv and {0}.html\n", printable((folder / "sweep").string()));
}

int sweep_exit_status(const Sweep& sweep) {
    if (sweep.has_variant(VariantStatus::right)) return exit_done;
    if (sweep.has_variant(VariantStatus::unjudged)) return exit_not_graded;
    return exit_failed;
}

int sweep_command(SweepRequest request, const std::string& course_folder) {
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    request.files = solution_files(course, request.files, request.assignment);
    SweepPlan plan{
        .files = load_files(request.files, request.encoding),
        .axes = parse_axes(request.definitions),
        .jobs = request.jobs,
        .card = card_to_estimate_for(course, request.card).description.value(),
    };
    const Assignment assignment = course.assignment(course.choose_assignment(request.assignment, request.files));
    plan.shapes = parse_shapes(assignment, request.shapes);
    if (!request.out.empty()) prepare_folder(request.out);

    SubmissionJudge judge(course, assignment.name, device);
    const Sweep sweep = run_sweep(judge, plan);
    fmt::print("{}", sweep_report(sweep, stdout_takes_colour()));
    std::fflush(stdout);
    if (request.out.empty()) {
        fmt::print(stderr, "Add --out DIR for a CSV file, and a page with charts.\n");
    } else {
        write_sweep_files(sweep, request.out);
    }
    return sweep_exit_status(sweep);
}

}  // namespace

void add_sweep_command(Options& program) {
    const auto request = std::make_shared<SweepRequest>();
    program.command("sweep", "Check and time solutions at every combination of some macros' values")
        .list("FILE", request->files, "", "Solutions to one assignment; by default your kernel.cu")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the files' paths do not name it")
        .list("-D,--define", request->definitions, "BX=8,16,32", "A macro and its values; give one -D for each macro")
        .list("--shape", request->shapes, "m=8,n=10,k=4", "Measure at this shape, not the timed ones; may be repeated")
        .device(request->device, "Where to run; cpu is the emulator, which gives counts and estimates")
        .text("--card", request->card, "h100|h200|FILE", "The card to estimate for, where there is no GPU")
        .text("--out", request->out, "DIR", "Also write sweep.csv and sweep.html there")
        .encoding(request->encoding, "the sources")
        .number("-j,--jobs", request->jobs, 1, most_jobs, "Builds at once; by default one for each core, up to 16")
        .action([request, &program] { return sweep_command(*request, program.course()); });
}

}  // namespace kgrade
