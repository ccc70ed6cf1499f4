#include "judge/judge_parts.hpp"

#include <functional>
#include <optional>

#include "compile/instruments.hpp"
#include "execution/grading_card.hpp"
#include "sandbox/confinement.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"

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

/// So that no card is held meanwhile.
void build_instruments_ahead(const Toolchain& toolchain, const Hardware& hardware) {
    if (hardware.cards.empty()) return;
    try {
        instruments_image(toolchain, hardware.architecture);
    } catch (const MachineError&) {
        return;  // The first worker meets it again, as a fault of its card.
    }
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
    std::shared_ptr<const Builder> builder;
    std::optional<Problem> problem;
    // From an empty cache, each takes seconds.
    const std::vector<std::function<void()>> steps{
        [&] {
            builder = std::make_shared<Builder>(toolchain, hardware.architecture, unreadable, graded_for, staff_files);
        },
        [&] { problem = Problem::load(course, std::move(assignment), toolchain); },
        [&] { build_instruments_ahead(toolchain, hardware); },
    };
    run_in_parallel({.count = steps.size(), .work = [&](std::size_t step) { steps[step](); }});
    return {
        .course = std::move(course),
        .problem = std::move(problem).value(),
        .staff_files = std::move(staff_files),
        .toolchain = toolchain,
        .hardware = hardware,
        .builder = builder,
        .unreadable = std::move(unreadable),
        .notices = machine_notices(hardware),
    };
}

}  // namespace kgrade
