#include "classroom/run/local.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <climits>
#include <set>

#include "classroom/run/device_code.hpp"
#include "classroom/run/pending.hpp"
#include "classroom/run/pipeline.hpp"
#include "execution/grading_card.hpp"
#include "judge/submission_judge.hpp"
#include "system/error.hpp"
#include "system/job_limits.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::string host_name() {
    char name[HOST_NAME_MAX + 1] = {};
    gethostname(name, HOST_NAME_MAX);
    return name;
}

/// Where a submission could find other students' work.
std::vector<fs::path> students_paths(const ClassList& list, const ResultFolder& folder) {
    std::set<fs::path> paths{folder.root()};
    for (const Student& student : list.students) {
        if (!student.origin.empty()) paths.insert(student.origin);
    }
    return {paths.begin(), paths.end()};
}

/// Without the card, which is the folder's to say.
RerunCriteria criteria_here(const SubmissionJudge& judge, const RunSettings& settings) {
    const std::vector<Card>& cards = judge.hardware().cards;
    RerunCriteria criteria{.conditions = course_conditions(judge.course(), judge.assignment())};
    criteria.conditions.toolchain = toolchain_condition(judge.toolchain(), settings.version);
    criteria.conditions.runtime = judge.builder().fingerprint();
    criteria.has_gpu = !cards.empty();
    if (!criteria.has_gpu) criteria.conditions.emulated_card = card_condition(judge.hardware().model);
    const bool has_course_card = criteria.has_gpu && contains(cards[0].name, judge.course().card);
    criteria.can_time = has_course_card && !criteria.conditions.reference.empty();
    return criteria;
}

std::string hardware_text(const Hardware& hardware) {
    if (hardware.cards.empty()) return "the emulator alone: " + hardware.why_no_card;
    return fmt::format("{} x {}", hardware.cards.size(), hardware.cards[0].name);
}

void grade_part(SubmissionJudge& judge, const PartOrder& wanted, const ResultFolder& folder,
                const RunSettings& settings) {
    const Hardware& hardware = judge.hardware();
    RerunCriteria criteria = criteria_here(judge, settings);
    if (criteria.can_time) {
        if (settings.change_card) folder.forget_card();
        folder.claim_card(hardware.cards[0].name);
    }
    criteria.card = folder.card();

    PipelineOrder order{.students = still_to_run(wanted, folder, criteria, settings).students};
    if (order.students.empty()) return;
    order.jobs = settings.jobs > 0 ? settings.jobs : usable_jobs();
    fmt::print(stderr, "Grading with {} on {}.\n", counted(order.jobs, "job"), hardware_text(hardware));
    const Course& course = judge.course();
    judge.set_trials(judge.problem().graded_trials(course.secret()), grade_policy);
    judge.survey_for(card_to_estimate_for(course).description.value());
    order.course_solutions = course_solutions(course, judge.assignment().name);
    order.blank_record = {.host = host_name(), .run = settings.run, .conditions = criteria.conditions};
    for (const auto& [trouble, submissions] : run_pipeline(judge, folder, order))
        fmt::print(stderr, "{}: {}\n", counted(submissions, "submission"), printable(trouble));
}

}  // namespace

void require_confinement(bool unconfined, FileConfinement files) {
    if (files != FileConfinement::none || unconfined) return;
    throw MachineError(
        "this machine has no Landlock and refuses user namespaces, so students' code could read the reference, the "
        "hidden cases and your files. Grade on one that has either, or add --unconfined if you accept that");
}

void grade_here(const std::vector<PartOrder>& orders, const ClassList& list, const ResultFolder& folder,
                const Course& course, const RunSettings& settings) {
    require_confinement(settings.unconfined, file_confinement());
    const std::vector<fs::path> unreadable = students_paths(list, folder);
    for (const PartOrder& order : orders) {
        SubmissionJudge judge(course, order.part, parse_device_choice(settings.device), unreadable);
        grade_part(judge, order, folder, settings);
    }
}

}  // namespace kgrade
