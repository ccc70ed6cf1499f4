#include "author/validate.hpp"

#include <fmt/core.h>

#include "cli/author/commands.hpp"

namespace kgrade {
namespace {

struct ValidateRequest {
    std::vector<std::string> names;
    std::string device = "auto";
};

int validate(const ValidateRequest& request, const std::string& course_folder) {
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    const std::vector<std::string> names = request.names.empty() ? chosen_assignments(course, "") : request.names;
    // A mistake in any spec is refused before minutes go on the others.
    for (const std::string& name : names) static_cast<void>(course.assignment(name));
    bool sound = true;
    for (const std::string& name : names) {
        SubmissionJudge judge(course, name, device);
        const std::vector<Card>& cards = judge.hardware().cards;
        fmt::print("{}{} on the {}\n", &name == names.data() ? "" : "\n", name,
                   cards.empty() ? "emulator" : cards.front().name);
        Tally tally;
        validate_assignment(judge, [&](const Remark& remark) { tally.print(remark); });
        fmt::print("{} is {}: {}\n", name, tally.sound() ? "sound" : "NOT SOUND", tally.text());
        sound &= tally.sound();
    }
    return sound ? exit_done : exit_failed;
}

}  // namespace

void add_validate_command(Options& program) {
    const auto request = std::make_shared<ValidateRequest>();
    program.command("validate", "Prove an assignment sound: its data, reference, stub and examples")
        .list("NAME", request->names, "", "Assignments; all of the course's if none is named")
        .text("--device", request->device, "auto|gpu|cpu", "Where to run; cpu is the emulator")
        .action([request, &program] { return validate(*request, program.course()); });
}

}  // namespace kgrade
