#include "classroom/export/gradescope_tests.hpp"

#include <algorithm>

#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "report/terminal.hpp"
#include "report/view.hpp"
#include "result/score.hpp"

namespace kgrade {
namespace {

Result public_result(const Result& whole, const Assignment& assignment) {
    Result result = whole;
    for (const CaseResult& one : whole.cases) {
        if (!one.hidden) continue;
        for (Finding& finding : result.findings) std::erase(finding.cases, one.name);
    }
    std::erase_if(result.cases, [](const CaseResult& one) { return one.hidden; });
    result = for_student(std::move(result));

    std::vector<Finding> findings;
    for (std::size_t at = 0; at < result.findings.size(); ++at) {
        const bool is_of_whole_program = whole.findings[at].cases.empty();
        if (is_of_whole_program || !result.findings[at].cases.empty()) findings.push_back(result.findings[at]);
    }
    result.findings = std::move(findings);
    // A submission is timed, or estimated, only once its hidden cases have passed too.
    for (CaseResult& one : result.cases) one.timing.reset();
    result.next_step.clear();
    if (result.cases.size() < whole.cases.size()) result.estimate.reset();
    // They are those of the cases that ran to their end, hidden ones among them.
    result.checks.clear();
    // It is set only where no case failed.
    result.not_graded.reset();
    score_result(result, assignment);
    return result;
}

double weight_on_site(const CaseResult& one, const Assignment& assignment, DeviceKind device) {
    const auto listed = std::ranges::find(assignment.cases, one.name, &Case::name);
    if (listed == assignment.cases.end()) return 1;
    if (!one.hidden) return one.too_slow ? 0 : listed->weight;
    // The emulator lists a large case only if it fails, so a hidden one must not change what a public one is worth.
    return device == DeviceKind::gpu || listed->scale == Scale::small ? listed->weight : 0;
}

/// What each of the result's cases is worth, in the assignment's points.
std::vector<double> points_of_cases(const Result& result, const Assignment& assignment) {
    std::vector<double> points;
    double total = 0;
    for (const CaseResult& one : result.cases) {
        points.push_back(weight_on_site(one, assignment, result.device));
        total += points.back();
    }
    if (total == 0) return points;
    for (double& share : points) share *= assignment.points.correctness / total;
    return points;
}

std::vector<SiteTest> case_tests(const Result& result, const PartGrade& part) {
    const ResultView whole(for_student(result));
    const ResultView visible(public_result(result, *part.assignment));
    const std::vector<double> points = points_of_cases(result, *part.assignment);
    std::vector<SiteTest> tests;
    auto next_visible = visible.cases.begin();
    for (std::size_t at = 0; at < whole.cases.size(); ++at) {
        const bool hidden = whole.cases[at].result.hidden;
        const CaseView& one = hidden ? whole.cases[at] : *next_visible++;
        if (one.result.verdict == Verdict::not_graded) continue;
        const bool passed = one.result.verdict == Verdict::pass;
        // Some faults, such as work on the host, cost the points of the cases that pass too.
        const bool earns = passed && (hidden ? whole : visible).result.correctness.score > 0;
        tests.push_back({.name = one.result.name,
                         .score = earns ? points[at] * part.scale : 0,
                         .max_score = points[at] * part.scale,
                         .passed = passed,
                         .output = one.explanation,
                         .withheld = hidden});
    }
    return tests;
}

}  // namespace

std::vector<SiteTest> site_tests_of(const Grade& grade, const PartGrade& part) {
    if (!part.record) return {{.name = "Handed in", .max_score = part.max_score, .output = why_no_result(grade, part)}};
    const Result& result = part.record->result;
    std::vector<SiteTest> tests = case_tests(result, part);
    if (result.speed_obstacle || result.speed.max_score == 0) return tests;
    tests.push_back({.name = "Speed",
                     .score = result.speed.score * part.scale,
                     .max_score = result.speed.max_score * part.scale,
                     .passed = result.speed.score == result.speed.max_score,
                     .output = speed_text(result),
                     .withheld = ran_hidden_cases(part)});
    return tests;
}

bool ran_hidden_cases(const PartGrade& part) {
    if (!part.record) return false;
    return std::ranges::any_of(part.assignment->cases, &Case::hidden) ||
           std::ranges::any_of(part.record->result.cases, &CaseResult::hidden);
}

std::string public_report(const PartGrade& part) {
    if (!part.record) return {};
    Result result = public_result(part.record->result, *part.assignment);
    if (result.cases.empty() && result.findings.empty()) return {};
    // The report would promise that staff will look, and on the site they do not unless they are asked.
    if (result.verdict == Verdict::not_graded) result.verdict = Verdict::fail;
    return terminal_report(result, {.totals = false});
}

}  // namespace kgrade
