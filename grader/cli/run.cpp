#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "judge/program_check.hpp"
#include "report/run_report.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct RunRequest {
    ProgramRequest program;
    std::vector<std::string> allowed;
    std::string device = "auto";
    bool json = false;
};

void remark(const std::string& text) { fmt::print(stderr, "kgrade: {}\n", printable(text)); }

/// What an argument may name: all of it, or a part of it as in `-i a.raw,b.raw` and `--input=a.raw`.
std::vector<fs::path> paths_in(const std::string& argument) {
    std::vector<fs::path> paths{argument};
    const std::string parts = replace_all(argument, "=", ",");
    if (!contains(parts, ",")) return paths;
    for (const std::string_view part : split(parts, ',')) paths.emplace_back(part);
    return paths;
}

bool is_in_any(const fs::path& path, const std::vector<fs::path>& folders) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) { return lies_within(path, folder); });
}

void allow_files_of_arguments(ProgramRequest& program) {
    for (const std::string& argument : program.arguments) {
        for (const fs::path& path : paths_in(argument)) {
            std::error_code unusable;
            const fs::path real = fs::weakly_canonical(fs::current_path() / path, unusable);
            if (unusable || !real.has_relative_path() || is_in_any(real, program.writable)) continue;
            if (fs::exists(real, unusable)) {
                program.readable.push_back(real);
            } else if (path.has_parent_path() && fs::is_directory(path.parent_path(), unusable)) {
                remark(fmt::format("the program cannot make {} unless you add --allow {}", path.string(),
                                   shell_quoted(path.parent_path().string())));
            }
        }
    }
}

/// Staff may run a student's program where they keep the course.
void keep_staff_files_away(ProgramRequest& program, const Course& course) {
    if (fs::exists(course.handout_file())) return;
    std::vector<fs::path> for_staff{course.secret_file(), course.root / "reference", course.root / "datasets"};
    for (const std::string& name : course.assignment_names()) {
        for_staff.push_back(course.assignment_folder(name) / "examples");
    }
    for (const fs::path& path : for_staff) {
        if (fs::exists(path) && !lies_within(fs::current_path(), fs::canonical(path))) {
            program.unreadable.push_back(fs::canonical(path));
        }
    }
    // Nothing can be hidden in a folder that may be written. Later grades rest on kgrade's own files too.
    std::vector<fs::path> guarded = program.unreadable;
    guarded.insert(guarded.end(), {cache_folder(), helper_folder(), data_folder()});
    const auto holds_staff_files = [&](const fs::path& folder) {
        return std::ranges::any_of(guarded, [&](const fs::path& path) { return lies_within(path, folder); });
    };
    for (const fs::path& folder : program.writable) {
        if (holds_staff_files(folder)) program.readable.push_back(folder);
    }
    if (std::erase_if(program.writable, holds_staff_files) == 0) return;
    remark(
        "the program may not write in a folder that holds the course's solutions, kgrade or its cache; if it must, run "
        "it elsewhere");
}

int run_program(const RunRequest& request, const std::string& course_folder) {
    ProgramRequest program = request.program;
    program.on_card = parse_device_choice(request.device) == DeviceChoice::gpu;
    program.shows_progress = !request.json;
    program.writable = {fs::current_path()};
    for (const std::string& path : request.allowed) {
        if (!fs::exists(path)) throw InputError(fmt::format("--allow {}: there is no such folder or file", path));
        program.writable.push_back(fs::canonical(path));
    }
    allow_files_of_arguments(program);
    const bool has_course = !course_folder.empty() || Course::nearest();
    const Course course = has_course ? Course::locate(course_folder) : Course{};
    if (has_course) keep_staff_files_away(program, course);

    const ProgramResult result = check_program(program, course);
    fmt::print(stderr, "{}", request.json ? to_json_line(result) + "\n" : run_report(result, takes_colour(stderr)));
    return exit_status_for(result.verdict);
}

}  // namespace

void add_run_command(Options& program) {
    const auto request = std::make_shared<RunRequest>();
    ProgramSources& sources = request->program.sources;
    program.command("run", "Build a whole program that has its own main, and run it under the checks")
        .list("FILE", sources.files, "", "Its sources: .cu, .cpp and .c", Options::Need::required)
        .list("-I", sources.include_folders, "DIR", "Look for headers here too")
        .list("-D", sources.definitions, "NAME[=VALUE]", "Define a macro")
        .device(request->device, "Where to run; the emulator, which has the checks, unless it is gpu")
        .list("--allow", request->allowed, "DIR", "Let it read and write here, as in the working folder")
        .number("--patience", request->program.patience, 1, most_patience, "Allow N times the usual work on the device")
        .encoding(sources.encoding, "the sources")
        .flag("--json", request->json, "Give the findings as one line of JSON, the last on standard error")
        .rest(request->program.arguments, "What follows -- goes to the program: kgrade run sum.cu -- 1000")
        .action([request, &program] { return run_program(*request, program.course()); });
}

}  // namespace kgrade
