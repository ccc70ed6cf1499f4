#include "judge/judge_parts.hpp"

#include "execution/grading_card.hpp"
#include "sandbox/confinement.hpp"

namespace kgrade {
namespace {

std::vector<Notice> machine_notices(const Hardware& hardware) {
    std::vector<Notice> notices;
    if (hardware.card_passed_over) {
        notices.push_back({.reason = Notice::Reason::card_passed_over, .text = hardware.why_no_card});
    }
    if (file_confinement() == FileConfinement::none) notices.push_back({.reason = Notice::Reason::no_landlock});
    return notices;
}

}  // namespace

JudgeParts find_judge_parts(Course course, const std::string& assignment_name, DeviceChoice device,
                            std::vector<fs::path> also_unreadable) {
    Assignment assignment = course.assignment(assignment_name);
    StaffFiles staff_files = StaffFiles::load(course, assignment);
    const Toolchain toolchain = Toolchain::find();
    const Hardware hardware = choose_hardware(device, toolchain, course);

    std::vector<fs::path> unreadable = std::move(also_unreadable);
    for (const fs::path& secret : course.secret_paths()) unreadable.push_back(secret);
    const int graded_for = grading_card(course, toolchain).architecture;
    const auto builder =
        std::make_shared<const Builder>(toolchain, hardware.architecture, unreadable, graded_for, staff_files);
    Problem problem = Problem::load(course, std::move(assignment), toolchain);
    return {
        .course = std::move(course),
        .problem = std::move(problem),
        .staff_files = std::move(staff_files),
        .toolchain = toolchain,
        .hardware = hardware,
        .builder = builder,
        .unreadable = std::move(unreadable),
        .notices = machine_notices(hardware),
    };
}

}  // namespace kgrade
