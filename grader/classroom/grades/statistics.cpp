#include "classroom/grades/statistics.hpp"

#include <algorithm>

namespace kgrade {
namespace {

using GradeList = std::vector<const Grade*>;

/// A score for work of the student's own, which a stub is not.
struct Attempt {
    const Grade* grade = nullptr;
    const PartGrade* part = nullptr;
};

using Attempts = std::vector<Attempt>;

/// Code that does not build says nothing about which cases are hard.
bool reached_the_cases(const PartGrade& part) {
    const Finding* error = part.first_error();
    return error == nullptr || !error->cases.empty();
}

CaseRate& rate_for(std::vector<CaseRate>& rates, const CaseResult& one) {
    for (CaseRate& rate : rates) {
        if (rate.name == one.name) return rate;
    }
    rates.push_back({.name = one.name, .hidden = one.hidden});
    return rates.back();
}

std::vector<CaseRate> rates_by_case(const Attempts& attempts) {
    std::vector<CaseRate> rates;
    for (const auto& [grade, part] : attempts) {
        if (!reached_the_cases(*part)) continue;
        for (const CaseResult& one : part->record->result.cases) {
            if (one.verdict == Verdict::not_graded) continue;
            CaseRate& rate = rate_for(rates, one);
            ++rate.judged;
            if (one.verdict == Verdict::pass) ++rate.passed;
        }
    }
    return rates;
}

std::vector<Mistake> commonest_mistakes(const Attempts& attempts) {
    std::map<FindingKind, Mistake> by_kind;
    for (const auto& [grade, part] : attempts) {
        const Finding* error = part->first_error();
        if (error == nullptr) continue;
        by_kind.try_emplace(error->kind, Mistake{.example = error}).first->second.students.push_back(grade);
    }
    std::vector<Mistake> mistakes;
    mistakes.reserve(by_kind.size());
    for (const auto& [kind, mistake] : by_kind) mistakes.push_back(mistake);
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
std::vector<SameCode> shared_device_code(const Attempts& attempts) {
    std::vector<SameCode> groups;
    std::map<std::string, std::size_t> places;
    for (const auto& [grade, part] : attempts) {
        const RunRecord& record = *part->record;
        if (record.device_code.empty()) continue;
        const auto [place, is_new] = places.try_emplace(record.device_code, groups.size());
        if (is_new) groups.push_back({.course_file = record.same_as});
        groups[place->second].students.push_back(grade);
    }
    std::erase_if(groups,
                  [](const SameCode& same) { return same.course_file.empty() && is_one_upload(same.students); });
    return groups;
}

PartStatistics statistics_of_part(const std::vector<Grade>& grades, std::size_t place) {
    PartStatistics statistics{.name = grades.front().parts[place].name()};
    Attempts attempts;
    for (const Grade& grade : grades) {
        const PartGrade& part = grade.parts[place];
        ++statistics.statuses[part.status()];
        if (part.scored_result() == nullptr || part.work->state == SubmissionState::stub) continue;
        attempts.push_back({&grade, &part});
        if (const std::optional<double> ratio = part.counted_ratio()) statistics.ratios.push_back(*ratio);
    }
    std::sort(statistics.ratios.begin(), statistics.ratios.end());
    statistics.cases = rates_by_case(attempts);
    statistics.mistakes = commonest_mistakes(attempts);
    statistics.same_code = shared_device_code(attempts);
    return statistics;
}

}  // namespace

ClassStatistics::ClassStatistics(const std::vector<Grade>& grades) {
    for (const Grade& grade : grades) {
        ++statuses[grade.status()];
        if (grade.score && grade.max_score > 0) percents.push_back(100 * *grade.score / grade.max_score);
        if (grade.lacks.any()) ++lacking;
    }
    std::sort(percents.begin(), percents.end());
    const std::size_t part_count = grades.empty() ? 0 : grades.front().parts.size();
    for (std::size_t place = 0; place < part_count; ++place) parts.push_back(statistics_of_part(grades, place));
}

double median_of(const std::vector<double>& rising) {
    return (rising[(rising.size() - 1) / 2] + rising[rising.size() / 2]) / 2;
}

}  // namespace kgrade
