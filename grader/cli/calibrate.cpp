#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "analysis/reference_times.hpp"
#include "cli/commands.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/unicode.hpp"
#include "tuning/ceilings.hpp"

namespace kgrade {
namespace {

struct CalibrateRequest {
    std::string out;
    std::vector<std::string> assignments;
};

/// Before the work, so that none of it is lost to a mistyped path.
void require_place_for(const fs::path& file) {
    if (fs::is_directory(file)) throw InputError(fmt::format("{} is a folder; name a file for --out", file.string()));
    const fs::path folder = fs::absolute(file).parent_path();
    if (access(folder.c_str(), W_OK) == 0) return;
    throw InputError(
        fmt::format("cannot write to the folder {}: {}", folder.string(), std::generic_category().message(errno)));
}

void require_timed_reference(const Course& course, const std::string& name) {
    if (std::ranges::count(course.assignment(name).cases, Scale::timed, &Case::scale) == 0)
        throw InputError(name + " has no timed case");
    if (!fs::exists(course.reference_file(name))) throw InputError(name + " has no reference here to time");
}

std::vector<ReferenceOnCard> times_of_reference(const Course& course, const std::string& name) {
    SubmissionJudge judge(course, name, DeviceChoice::gpu);
    std::vector<Trial> trials = judge.problem().public_trials();
    std::erase_if(trials, [](const Trial& trial) { return trial.info.scale != Scale::timed; });
    judge.set_trials(std::move(trials), {.emulates_before_card = false});
    const Result result = judge.examine(Submission::load(course.reference_file(name))).result;
    judge.release_workers();
    if (result.verdict == Verdict::fail)
        throw InputError(fmt::format("the reference of {0} fails; see why with: kgrade validate {0}", name));
    std::vector<ReferenceOnCard> references = measured_references(judge, result);
    if (!references.empty()) return references;
    const std::string why = result.verdict == Verdict::not_graded ? why_not_graded(result) : why_not_timed(result);
    throw MachineError(fmt::format("the reference of {} was not timed: {}", name, why));
}

int calibrate_command(const CalibrateRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    require_place_for(request.out);
    for (const std::string& name : request.assignments) require_timed_reference(course, name);
    const Toolchain toolchain = Toolchain::find();
    const Hardware hardware = choose_hardware(DeviceChoice::automatic, toolchain, course);
    if (hardware.cards.empty()) {
        throw MachineError(fmt::format(
            "calibrate measures a GPU, and there is no usable one: {}. check --card h100 or h200 needs none",
            hardware.why_no_card));
    }

    const Card& card = hardware.cards.front();
    CardFile file{.model = card.name};
    for (const std::string& name : request.assignments) {
        for (ReferenceOnCard& one : times_of_reference(course, name)) file.references.push_back(std::move(one));
    }
    file.description = calibrate(toolchain, card);
    replace_file(request.out, file.text());
    fmt::print("Wrote {0}, for the {1}. Use it with --card {0}, or keep it as the course's card.toml.\n",
               printable(request.out), printable(card.name));
    return exit_done;
}

}  // namespace

void add_calibrate_command(Options& program) {
    const auto request = std::make_shared<CalibrateRequest>();
    program.command("calibrate", "Measure the card at hand, so that times can be estimated for it anywhere")
        .text("--out", request->out, "FILE", "The file to write, for --card", Options::Need::required)
        .list("-a,--assignment", request->assignments, "NAME", "Also time this one's reference; may be repeated")
        .action([request, &program] { return calibrate_command(*request, program.course()); });
}

}  // namespace kgrade
