#include "classroom/grades/statistics.hpp"

#include <algorithm>

#include "report/words.hpp"

namespace kgrade {
namespace {

/// Code that does not build, or does nothing, says nothing about which cases are hard.
bool ran(const Grade& grade) {
    const Finding* cause = first_cause(grade);
    return grade.student->handed == SubmissionState::submitted && (cause == nullptr || !cause->cases.empty());
}

void count_cases(std::vector<CaseRate>& rates, const Result& result) {
    for (const CaseResult& one : result.cases) {
        if (one.verdict == Verdict::not_graded) continue;
        auto rate =
            std::find_if(rates.begin(), rates.end(), [&](const CaseRate& other) { return other.name == one.name; });
        if (rate == rates.end()) rate = rates.insert(rate, {one.name, one.hidden});
        ++rate->judged;
        rate->passed += one.verdict == Verdict::pass ? 1 : 0;
    }
}

bool is_one_upload(const std::vector<const Grade*>& grades) {
    const std::string& group = grades[0]->student->group;
    return grades.size() == 1 || (!group.empty() && std::all_of(grades.begin(), grades.end(), [&](const Grade* one) {
               return one->student->group == group;
           }));
}

}  // namespace

const Finding* first_cause(const Grade& grade) {
    if (!grade.record) return nullptr;
    for (const Finding& finding : grade.record->result.findings) {
        if (finding.severity == Severity::error) return &finding;
    }
    return nullptr;
}

double median_of(const std::vector<double>& rising) {
    return (rising[(rising.size() - 1) / 2] + rising[rising.size() / 2]) / 2;
}

int ClassStatistics::count(std::string_view verdict) const {
    return verdicts.contains(verdict) ? verdicts.at(verdict) : 0;
}

ClassStatistics::ClassStatistics(const std::vector<Grade>& grades) {
    std::map<FindingKind, Mistake> by_kind;
    std::map<std::string, SameCode> by_code;
    for (const Grade& grade : grades) {
        ++verdicts[grade.verdict()];
        if (grade.score && grade.max_score > 0) percents.push_back(100 * *grade.score / grade.max_score);
        lacking += grade.lacking.empty() ? 0 : 1;
        if (!grade.record || !grade.record->result.score || grade.student->handed == SubmissionState::stub) continue;
        const Result& result = grade.record->result;
        if (result.ratio && !result.speed_obstacle) ratios.push_back(*result.ratio);
        if (ran(grade)) count_cases(cases, result);
        if (const Finding* cause = first_cause(grade))
            by_kind.try_emplace(cause->kind, Mistake{cause->kind, words_for(*cause).message})
                .first->second.students.push_back(&grade);
        if (grade.record->device_code.empty()) continue;
        by_code.try_emplace(grade.record->device_code, SameCode{grade.record->same_as})
            .first->second.students.push_back(&grade);
    }
    std::sort(percents.begin(), percents.end());
    std::sort(ratios.begin(), ratios.end());
    for (auto& [kind, mistake] : by_kind) mistakes.push_back(std::move(mistake));
    std::stable_sort(mistakes.begin(), mistakes.end(), [](const Mistake& left, const Mistake& right) {
        return left.students.size() > right.students.size();
    });
    for (auto& [digest, same] : by_code) {
        if (!same.course_file.empty() || !is_one_upload(same.students)) same_code.push_back(std::move(same));
    }
    std::sort(same_code.begin(), same_code.end(),
              [](const SameCode& left, const SameCode& right) { return left.students[0] < right.students[0]; });
}

}  // namespace kgrade
