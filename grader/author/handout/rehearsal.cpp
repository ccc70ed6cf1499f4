#include "author/handout/rehearsal.hpp"

#include <fmt/core.h>

#include "judge/submission_judge.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Result result_of_file(const SubmissionJudge& judge, const fs::path& file) {
    Judgement judgement = judge.examine(Submission::load(file));
    if (judgement.result.verdict != Verdict::not_graded) return std::move(judgement.result);
    const std::string message =
        fmt::format("{} could not be judged: {}", file.string(), why_not_graded(judgement.result));
    if (judgement.course_at_fault) throw InputError(message);
    throw MachineError(message);
}

void require_fit_stub(const Result& result, const fs::path& stub, const std::string& name) {
    if (result.verdict == Verdict::pass) {
        throw InputError(
            fmt::format("the stub {} passes as it stands, so the handout would give the solution away", stub.string()));
    }
    if (has_kind(result.findings, FindingKind::compile_error)) {
        throw InputError(
            fmt::format("the stub {} does not compile; see why with: kgrade validate {}", stub.string(), name));
    }
}

/// False for a case that was shrunk to fit the card.
bool ran_at_listed_sizes(const Assignment& assignment, const CaseResult& ran) {
    for (const Case& listed : assignment.cases) {
        if (listed.name == ran.name) return assignment.describe(listed.sizes) == ran.sizes;
    }
    return false;
}

void time_reference(const SubmissionJudge& judge, SpeedRecord& record) {
    const Assignment& assignment = judge.assignment();
    const Result result = result_of_file(judge, judge.course().reference_file(assignment.name));
    if (result.verdict != Verdict::pass)
        throw InputError(fmt::format("the reference of {0} fails; see why with: kgrade validate {0}", assignment.name));

    for (const CaseResult& ran : result.cases) {
        if (!ran.timing || !ran_at_listed_sizes(assignment, ran)) continue;
        record.times.push_back({
            .assignment = assignment.name,
            .case_name = ran.name,
            .milliseconds = ran.timing->reference_milliseconds,
        });
    }
}

}  // namespace

void rehearse_assignment(const Course& course, const std::string& name, DeviceChoice device, SpeedRecord& record,
                         const TellInstructor& tell) {
    SubmissionJudge judge(course, name, device);
    judge.set_trials(judge.problem().public_trials(), check_policy);

    const fs::path stub = course.assignment_folder(name) / stub_name;
    const Result stub_result = result_of_file(judge, stub);
    require_fit_stub(stub_result, stub, name);

    const std::vector<Card>& cards = judge.hardware().cards;
    if (!cards.empty() && contains(cards.front().name, course.card)) record.card = cards.front();
    if (judge.assignment().points.speed == 0) return;
    if (stub_result.speed_obstacle) {
        tell(
            fmt::format("{}: the reference was not timed ({}), so students get ratios but no milliseconds. For those, "
                        "write the handout on the grading card.",
                        name, why_not_timed(stub_result)));
        return;
    }
    time_reference(judge, record);
}

}  // namespace kgrade
