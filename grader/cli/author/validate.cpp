#include "author/validation/validate.hpp"

#include <fmt/core.h>

#include <memory>
#include <set>

#include "author/validation/handed_out.hpp"
#include "cli/author/commands.hpp"
#include "cli/author/remark_printer.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct ValidateRequest {
    std::vector<std::string> names;
    std::string device = "auto";
};

/// Returns whether it is sound.
bool print_conclusion(const std::string& name, const RemarkPrinter& printer) {
    const char* conclusion = printer.has_errors() ? "NOT SOUND" : "sound";
    fmt::print("{} is {}: {}\n", name, conclusion, printer.totals());
    return !printer.has_errors();
}

std::string device_to_validate_on(const Hardware& hardware) {
    if (hardware.cards.empty()) return "emulator";
    return hardware.cards.front().name;
}

bool validate_and_print(const Course& course, const std::string& name, DeviceChoice device) {
    SubmissionJudge judge(course, name, device);
    fmt::print("{} on the {}\n", name, device_to_validate_on(judge.hardware()));
    RemarkPrinter printer;
    validate_assignment(judge, [&](const Remark& remark) { printer.print(remark); });
    return print_conclusion(name, printer);
}

bool validate_and_print(const Course& course, const Lab& lab, const std::set<std::string>& unsound) {
    fmt::print("{}, a lab of {}\n", lab.name, join(lab.part_names(), ", "));
    RemarkPrinter printer;
    for (const std::string& part : lab.part_names()) {
        if (unsound.contains(part)) printer.print(Remark::error(part, "this part is not sound"));
    }
    for (const Remark& remark : review_lab(course, lab)) printer.print(remark);
    return print_conclusion(lab.name, printer);
}

std::vector<std::string> everything_in(const Course& course) {
    std::vector<std::string> names = chosen_assignments(course, "");
    for (const std::string& lab : lab_names(course)) names.push_back(lab);
    return names;
}

int run_validate(const ValidateRequest& request, const std::string& course_folder) {
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    const std::vector<std::string> names = request.names.empty() ? everything_in(course) : request.names;
    // A mistake in any spec is refused before minutes go on the others.
    const std::vector<std::string> assignments = assignments_in(course, names);
    for (const std::string& name : assignments) static_cast<void>(course.assignment(name));

    std::set<std::string> unsound;
    for (const std::string& name : assignments) {
        if (name != assignments.front()) fmt::print("\n");
        if (!validate_and_print(course, name, device)) unsound.insert(name);
    }
    for (const std::string& name : names) {
        const Lab lab = Lab::open(course, name);
        if (!lab.has_own_file()) continue;
        fmt::print("\n");
        if (!validate_and_print(course, lab, unsound)) unsound.insert(name);
    }
    return unsound.empty() ? exit_done : exit_failed;
}

}  // namespace

void add_validate_command(Options& program) {
    const auto request = std::make_shared<ValidateRequest>();
    program.command("validate", "Prove an assignment sound: its data, reference, stub and examples")
        .list("NAME", request->names, "", "Assignments or labs; all of the course's if none is named")
        .device(request->device)
        .action([request, &program] { return run_validate(*request, program.course()); });
}

}  // namespace kgrade
