#include "classroom/grades/statistics.hpp"

#include <algorithm>

namespace kgrade {
namespace {

using GradeList = std::vector<const Grade*>;

/// Those with a score for work of their own, which a stub is not.
GradeList real_attempts(const std::vector<Grade>& grades) {
    GradeList attempts;
    for (const Grade& grade : grades) {
        if (grade.scored_result() != nullptr && grade.student->state != SubmissionState::stub)
            attempts.push_back(&grade);
    }
    return attempts;
}

/// Code that does not build says nothing about which cases are hard.
bool reached_the_cases(const Grade& grade) {
    const Finding* error = grade.first_error();
    return error == nullptr || !error->cases.empty();
}

CaseRate& rate_for(std::vector<CaseRate>& rates, const CaseResult& one) {
    for (CaseRate& rate : rates) {
        if (rate.name == one.name) return rate;
    }
    rates.push_back({.name = one.name, .hidden = one.hidden});
    return rates.back();
}

std::vector<CaseRate> rates_by_case(const GradeList& attempts) {
    std::vector<CaseRate> rates;
    for (const Grade* grade : attempts) {
        if (!reached_the_cases(*grade)) continue;
        for (const CaseResult& one : grade->record->result.cases) {
            if (one.verdict == Verdict::not_graded) continue;
            CaseRate& rate = rate_for(rates, one);
            ++rate.judged;
            if (one.verdict == Verdict::pass) ++rate.passed;
        }
    }
    return rates;
}

std::vector<Mistake> commonest_mistakes(const GradeList& attempts) {
    std::map<FindingKind, GradeList> by_kind;
    for (const Grade* grade : attempts) {
        if (const Finding* error = grade->first_error()) by_kind[error->kind].push_back(grade);
    }
    std::vector<Mistake> mistakes;
    mistakes.reserve(by_kind.size());
    for (const auto& [kind, students] : by_kind) mistakes.push_back({.kind = kind, .students = students});
    std::stable_sort(mistakes.begin(), mistakes.end(), [](const Mistake& left, const Mistake& right) {
        return left.students.size() > right.students.size();
    });
    return mistakes;
}

bool is_one_upload(const GradeList& grades) {
    if (grades.size() == 1) return true;
    const std::string& group = grades[0]->student->group;
    const auto in_group = [&](const Grade* one) { return one->student->group == group; };
    return !group.empty() && std::all_of(grades.begin(), grades.end(), in_group);
}

/// In the order of their first students.
std::vector<SameCode> shared_device_code(const GradeList& attempts) {
    std::vector<SameCode> groups;
    std::map<std::string, std::size_t> places;
    for (const Grade* grade : attempts) {
        const RunRecord& record = *grade->record;
        if (record.device_code.empty()) continue;
        const auto [place, is_new] = places.try_emplace(record.device_code, groups.size());
        if (is_new) groups.push_back({.course_file = record.same_as});
        groups[place->second].students.push_back(grade);
    }
    std::erase_if(groups,
                  [](const SameCode& same) { return same.course_file.empty() && is_one_upload(same.students); });
    return groups;
}

}  // namespace

ClassStatistics::ClassStatistics(const std::vector<Grade>& grades) {
    for (const Grade& grade : grades) {
        ++statuses[grade.status()];
        if (grade.score && grade.max_score > 0) percents.push_back(100 * *grade.score / grade.max_score);
        if (grade.lacks.any()) ++lacking;
    }
    std::sort(percents.begin(), percents.end());

    const GradeList attempts = real_attempts(grades);
    for (const Grade* grade : attempts) {
        if (const std::optional<double> ratio = grade->counted_ratio()) ratios.push_back(*ratio);
    }
    std::sort(ratios.begin(), ratios.end());
    cases = rates_by_case(attempts);
    mistakes = commonest_mistakes(attempts);
    same_code = shared_device_code(attempts);
}

int ClassStatistics::count(GradeStatus status) const {
    if (!statuses.contains(status)) return 0;
    return statuses.at(status);
}

double median_of(const std::vector<double>& rising) {
    return (rising[(rising.size() - 1) / 2] + rising[rising.size() / 2]) / 2;
}

}  // namespace kgrade
