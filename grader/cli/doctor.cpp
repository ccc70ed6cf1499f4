#include <fmt/core.h>

#include <functional>

#include "cli/commands.hpp"
#include "compile/entry_point.hpp"
#include "judge/submission_judge.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/job_limits.hpp"
#include "system/page.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// Prints a line for each part of the machine that it looks at.
class Checkup {
public:
    /// Returns what it found, or throws what is wrong.
    using Look = std::function<std::string()>;

    /// For what kgrade cannot work without.
    void require(const char* subject, const Look& look) {
        if (!examine(subject, look, {"FAIL", Ink::red})) healthy_ = false;
    }

    /// For what only widens what kgrade can do.
    void note(const char* subject, const Look& look) { examine(subject, look, {"note", Ink::yellow}); }

    [[nodiscard]] bool healthy() const { return healthy_; }

private:
    struct Label {
        const char* text;
        Ink ink;
    };

    static bool examine(const char* subject, const Look& look, Label on_failure) {
        try {
            print({"ok", Ink::green}, subject, look());
            return true;
        } catch (const std::exception& error) {
            print(on_failure, subject, error_text(error));
            return false;
        }
    }

    static void print(Label label, const char* subject, const std::string& remark) {
        constexpr std::size_t subject_column = 6;
        constexpr std::size_t remark_column = 18;
        Page page(stdout_takes_colour());
        page.put(label.text, label.ink).tab(subject_column).put(subject, Ink::bold);
        if (remark_column + display_width(remark) <= page_width) {
            page.tab(remark_column).line(remark);
        } else {
            page.end_line().paragraph(remark, subject_column);
        }
        fmt::print("{}", page.text());
    }

    bool healthy_ = true;
};

std::string look_at_course(const Course& course) {
    const std::vector<std::string> names = course.assignment_names();
    if (names.empty()) throw InputError(course.root.string() + " has no assignments");
    // Reading a spec checks it.
    for (const std::string& name : names) static_cast<void>(course.assignment(name));
    return fmt::format("{}: {}", course.root.string(), join(names, ", "));
}

std::string look_at_toolchain(const Toolchain& tools) {
    return fmt::format("CUDA {} at {}, {}, {}", tools.cuda_version, tools.nvcc.string(), tools.host_compiler.string(),
                       require_program("meson", "meson").string());
}

std::string look_at_storage() {
    require_healthy_machine();
    return "cache in " + cache_folder().string();
}

std::string look_at_sandbox() {
    switch (file_confinement()) {
        case FileConfinement::landlock: return fmt::format("Landlock ABI {} and seccomp", landlock_version());
        case FileConfinement::namespaces: return "user namespaces and seccomp";
        case FileConfinement::none: break;
    }
    throw MachineError(
        "seccomp only: this machine has no Landlock and refuses user namespaces, so submissions can read your files, "
        "and grade needs --unconfined");
}

std::string look_at_capacity() {
    std::string capacity = counted(usable_cores(), "core");
    if (const auto bytes = job_limits().memory_bytes) capacity += fmt::format(" and {} MB", *bytes / mebibyte);
    return fmt::format("{}, so {} at a time", capacity, counted(usable_jobs(), "build"));
}

std::string look_at_cards(const Hardware& hardware) {
    if (hardware.cards.empty()) throw MachineError(hardware.why_no_card + ", so speed is not measured");
    const Card& card = hardware.cards.front();
    return fmt::format("{} x {} (sm_{}, {} MB)", hardware.cards.size(), card.name, card.architecture,
                       card.memory_bytes / mebibyte);
}

/// Builds and runs a solve that does nothing. It must come all the way to being judged.
std::string try_device(const Course& course, DeviceChoice device) {
    SubmissionJudge judge(course, course.assignment_names().at(0), device);
    const Assignment& assignment = judge.assignment();
    judge.set_trials({judge.problem().public_trials().at(0)}, doctor_policy);
    const Result result = judge.examine(EntryPoint(assignment).empty_solution()).result;
    if (has_kind(result.findings, FindingKind::unwritten_output)) {
        const Card& model = judge.hardware().model;
        return fmt::format("builds and runs a submission for the {} (sm_{})", model.name, model.architecture);
    }
    if (result.findings.empty()) throw MachineError(why_not_graded(result));
    throw MachineError(words_for(result.findings[0]).message + ". " + result.cases.at(0).printed);
}

int doctor(const std::string& course_folder) {
    Checkup checkup;
    Course course;
    checkup.require("course", [&] {
        course = Course::locate(course_folder);
        return look_at_course(course);
    });
    Toolchain tools;
    checkup.require("toolchain", [&] {
        tools = Toolchain::find();
        return look_at_toolchain(tools);
    });
    checkup.require("storage", look_at_storage);
    checkup.note("capacity", look_at_capacity);
    checkup.note("sandbox", look_at_sandbox);
    if (!checkup.healthy()) return exit_not_graded;

    checkup.require("emulator", [&] { return try_device(course, DeviceChoice::cpu); });
    Hardware hardware;
    checkup.note("GPU", [&] {
        hardware = choose_hardware(DeviceChoice::automatic, tools, course);
        return look_at_cards(hardware);
    });
    if (!hardware.cards.empty()) checkup.require("GPU worker", [&] { return try_device(course, DeviceChoice::gpu); });
    return checkup.healthy() ? exit_done : exit_not_graded;
}

}  // namespace

void add_doctor_command(Options& program) {
    program.command("doctor", "Say what this machine can do").action([&program] { return doctor(program.course()); });
}

}  // namespace kgrade
