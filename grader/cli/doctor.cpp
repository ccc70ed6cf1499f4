#include <fmt/core.h>

#include "cli/commands.hpp"
#include "judge/submission_judge.hpp"
#include "problem/plan.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

class Doctor {
public:
    /// `look` returns what it found, or throws. A failure that is not `vital` only narrows what kgrade can do.
    template <class Look>
    bool examine(const char* subject, bool vital, Look look) {
        bool sound = true;
        std::string finding;
        try {
            finding = look();
        } catch (const std::exception& error) {
            finding = error_text(error);
            sound = false;
        }
        healthy_ &= sound || !vital;
        Page page(stdout_takes_colour());
        page.put(sound   ? "ok"
                 : vital ? "FAIL"
                         : "note",
                 sound   ? Ink::green
                 : vital ? Ink::red
                         : Ink::yellow)
            .tab(6)
            .put(subject, Ink::bold);
        if (display_width(finding) <= page_width - 18) {
            page.tab(18).line(finding);
        } else {
            page.end_line().paragraph(finding, 6);
        }
        fmt::print("{}", page.text());
        return sound;
    }

    [[nodiscard]] bool healthy() const { return healthy_; }

private:
    bool healthy_ = true;
};

/// Builds and runs a solve that does nothing. It must come all the way to being judged.
std::string try_device(const Course& course, DeviceChoice device) {
    SubmissionJudge judge(course, course.assignment_names().at(0), device);
    const Assignment& assignment = judge.assignment();
    judge.set_trials({public_trials(course, assignment, judge.oracle()).at(0)}, probe_policy);
    Examination examination = judge.begin(Submission::from_text("empty.cu", assignment.signature() + " {}"));
    if (device == DeviceChoice::gpu)
        examination.outcomes.clear();  // Or the emulator's failure would keep it off the card.
    const Result result = judge.finish(std::move(examination)).result;
    if (!has_kind(result.findings, FindingKind::unwritten_output)) {
        throw MachineError(result.findings.empty()
                               ? why_not_graded(result)
                               : words_for(result.findings[0]).message + ". " + result.cases.at(0).printed);
    }
    return "builds and runs a submission";
}

int doctor(const std::string& course_folder) {
    Doctor doctor;
    Course course;
    Toolchain tools;
    Hardware hardware;
    bool ready = doctor.examine("course", true, [&] {
        course = Course::locate(course_folder);
        if (course.assignment_names().empty()) throw InputError(course.root.string() + " has no assignments");
        for (const std::string& name : course.assignment_names()) static_cast<void>(course.assignment(name));
        return fmt::format("{}: {}", course.root.string(), join(course.assignment_names(), ", "));
    });
    ready &= doctor.examine("toolchain", true, [&] {
        tools = Toolchain::find();
        return fmt::format("CUDA {} at {}, {}, {}", tools.cuda_version, tools.nvcc.string(),
                           tools.host_compiler.string(), require_program("meson", "meson").string());
    });
    ready &= doctor.examine("storage", true, [] {
        require_healthy_machine();
        return "cache in " + cache_folder().string();
    });
    doctor.examine("sandbox", false, [] {
        if (landlock_version() == 0)
            throw MachineError(
                "seccomp only: this kernel has no Landlock, so submissions can read your files, and grade needs "
                "--unconfined");
        return fmt::format("Landlock ABI {} and seccomp", landlock_version());
    });
    if (!ready) return exit_not_graded;
    doctor.examine("emulator", true, [&] { return try_device(course, DeviceChoice::cpu); });
    doctor.examine("GPU", false, [&] {
        hardware = choose_hardware(DeviceChoice::automatic, tools, course);
        if (hardware.cards.empty()) throw MachineError(hardware.why_no_card + ", so speed is not measured");
        const Card& card = hardware.cards.front();
        return fmt::format("{} x {} (sm_{}, {} MB)", hardware.cards.size(), card.name, card.architecture,
                           card.memory_bytes >> 20);
    });
    if (!hardware.cards.empty())
        doctor.examine("GPU worker", true, [&] { return try_device(course, DeviceChoice::gpu); });
    return doctor.healthy() ? exit_done : exit_not_graded;
}

}  // namespace

void add_doctor_command(Options& program) {
    program.command("doctor", "Say what this machine can do").action([&program] { return doctor(program.course()); });
}

}  // namespace kgrade
