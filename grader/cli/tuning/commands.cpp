#include "cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "author/student_files.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"
#include "tuning/bench.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

struct SweepRequest {
    std::vector<std::string> files;
    std::string assignment;
    std::vector<std::string> definitions;
    std::vector<std::string> shapes;
    std::string device = "auto";
    std::string out;
    int jobs = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 16);
};

std::string assignment_of(const SweepRequest& request, const Course& course) {
    if (!request.assignment.empty()) return request.assignment;
    const std::optional<std::string> name = course.assignment_for(request.files[0]);
    const auto same = [&](const std::string& file) { return course.assignment_for(file) == name; };
    if (name && std::all_of(request.files.begin(), request.files.end(), same)) return *name;
    throw InputError(fmt::format("cannot tell which one assignment this is for; add -a with one of {}",
                                 join(course.assignment_names(), ", ")));
}

std::vector<Submission> load_files(const std::vector<std::string>& paths) {
    std::vector<Submission> files;
    for (const std::string& path : paths) {
        files.push_back(Submission::load(path));
        const auto namesake = [&](const std::string& other) { return fs::path(other).filename() == files.back().name; };
        if (std::count(paths.begin(), paths.end(), path) > 1) throw InputError(path + " is given twice");
        if (std::count_if(paths.begin(), paths.end(), namesake) > 1) files.back().name = path;
    }
    return files;
}

/// Before the work, so that none of it is lost to a mistyped folder.
void prepare_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
    if (error) throw InputError(fmt::format("cannot write to the folder {}: {}", folder.string(), error.message()));
}

int sweep(SweepRequest request, const std::string& course_folder) {
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    request.files = files_to_check(course, request.files, request.assignment);
    SweepPlan plan{load_files(request.files), parse_axes(request.definitions), {}, request.jobs};
    const Assignment assignment = course.assignment(assignment_of(request, course));
    for (const std::string& shape : request.shapes) {
        const Sizes sizes = assignment.parse_sizes(shape);
        if (std::count(plan.shapes.begin(), plan.shapes.end(), sizes) == 0) plan.shapes.push_back(sizes);
    }
    plan.progress = [](const Variant& variant, std::size_t done, std::size_t total) {
        fmt::print(stderr, "[{}/{}] {}: {}\n", done, total, printable(label_of(variant)), name_of(variant.standing));
    };
    const fs::path out = request.out;
    if (!out.empty()) prepare_folder(out);
    SubmissionJudge judge(course, assignment.name, device);
    const Sweep swept = run_sweep(judge, plan);
    fmt::print("{}", sweep_report(swept, stdout_takes_colour()));
    std::fflush(stdout);
    if (out.empty()) {
        fmt::print(stderr, "Add --out DIR for a CSV file, and a page with charts.\n");
    } else {
        replace_file(out / "sweep.csv", sweep_csv(swept));
        replace_file(out / "sweep.html", sweep_page(swept));
        fmt::print(stderr, "Wrote {0}.csv and {0}.html\n", printable((out / "sweep").string()));
    }
    const auto any = [&](Standing standing) {
        return std::any_of(swept.variants.begin(), swept.variants.end(),
                           [&](const Variant& one) { return one.standing == standing; });
    };
    return any(Standing::right) ? exit_done : any(Standing::unjudged) ? exit_not_graded : exit_failed;
}

int bench(const std::vector<std::string>& assignments, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    const Bench measured = run_bench(course, assignments.empty() ? course.assignment_names() : assignments);
    fmt::print("{}", bench_report(measured, stdout_takes_colour()));
    return measured.faulted ? exit_not_graded : exit_done;
}

}  // namespace

void add_speed_commands(Options& program) {
    const auto request = std::make_shared<SweepRequest>();
    program.command("sweep", "Check and time solutions at every combination of some macros' values")
        .list("FILE", request->files, "", "Solutions to one assignment; by default your kernel.cu")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the files' paths do not name it")
        .list("-D,--define", request->definitions, "BX=8,16,32", "A macro and its values; give one -D for each macro")
        .list("--shape", request->shapes, "m=8,n=10,k=4", "Measure at this shape, not the timed ones; may be repeated")
        .text("--device", request->device, "auto|gpu|cpu", "Where to run; cpu is the emulator, which gives counts")
        .text("--out", request->out, "DIR", "Also write sweep.csv and sweep.html there")
        .number("-j,--jobs", request->jobs, 1, 256, "Builds at once; by default one for each core, up to 16")
        .action([request, &program] { return sweep(*request, program.course()); });

    const auto assignments = std::make_shared<std::vector<std::string>>();
    program.command("bench", "Time the references beside their libraries, and measure the card's ceilings")
        .list("-a,--assignment", *assignments, "NAME", "Only this assignment; may be repeated")
        .action([assignments, &program] { return bench(*assignments, program.course()); });
}

}  // namespace kgrade
