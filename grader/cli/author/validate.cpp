#include "author/validation/validate.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/author/commands.hpp"
#include "cli/author/remark_printer.hpp"

namespace kgrade {
namespace {

struct ValidateRequest {
    std::vector<std::string> names;
    std::string device = "auto";
};

/// Returns whether the assignment is sound.
bool validate_and_print(SubmissionJudge& judge) {
    RemarkPrinter printer;
    validate_assignment(judge, [&](const Remark& remark) { printer.print(remark); });
    const char* conclusion = printer.has_errors() ? "NOT SOUND" : "sound";
    fmt::print("{} is {}: {}\n", judge.assignment().name, conclusion, printer.totals());
    return !printer.has_errors();
}

std::string device_to_validate_on(const Hardware& hardware) {
    if (hardware.cards.empty()) return "emulator";
    return hardware.cards.front().name;
}

int run_validate(const ValidateRequest& request, const std::string& course_folder) {
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    const std::vector<std::string> names = request.names.empty() ? chosen_assignments(course, "") : request.names;
    // A mistake in any spec is refused before minutes go on the others.
    for (const std::string& name : names) static_cast<void>(course.assignment(name));

    ExitStatus status = exit_done;
    const char* separator = "";
    for (const std::string& name : names) {
        SubmissionJudge judge(course, name, device);
        fmt::print("{}{} on the {}\n", separator, name, device_to_validate_on(judge.hardware()));
        separator = "\n";
        if (!validate_and_print(judge)) status = exit_failed;
    }
    return status;
}

}  // namespace

void add_validate_command(Options& program) {
    const auto request = std::make_shared<ValidateRequest>();
    program.command("validate", "Prove an assignment sound: its data, reference, stub and examples")
        .list("NAME", request->names, "", "Assignments; all of the course's if none is named")
        .text("--device", request->device, "auto|gpu|cpu", "Where to run; cpu is the emulator")
        .action([request, &program] { return run_validate(*request, program.course()); });
}

}  // namespace kgrade
