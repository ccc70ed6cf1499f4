#include "classroom/grades/grade.hpp"

#include <algorithm>
#include <cmath>

#include "classroom/folder/rerun_criteria.hpp"

namespace kgrade {

double PartGrade::worth() const { return scale * (assignment->points.correctness + assignment->points.speed); }

GradeStatus PartGrade::status() const {
    if (added_since_upload) return GradeStatus::not_graded;
    if (work->state == SubmissionState::missing) return GradeStatus::missing;
    if (question || work->state == SubmissionState::undecided) return GradeStatus::needs_decision;
    if (!record) return GradeStatus::not_graded;
    switch (record->result.verdict) {
        case Verdict::pass: return GradeStatus::pass;
        case Verdict::fail: return GradeStatus::fail;
        case Verdict::not_graded: break;
    }
    return GradeStatus::not_graded;
}

const Result* PartGrade::scored_result() const {
    if (question || !record || !record->result.score) return nullptr;
    return &record->result;
}

std::optional<double> PartGrade::counted_ratio() const {
    const Result* result = scored_result();
    if (result == nullptr || result->speed_obstacle) return std::nullopt;
    return result->ratio;
}

bool PartGrade::has_unjudged_cases() const {
    const Result* result = scored_result();
    // Rounding alone takes a maximum of 33.333 below itself.
    if (result == nullptr || std::ranges::count(result->cases, Verdict::not_graded, &CaseResult::verdict) == 0)
        return false;
    return result->correctness.max_score < assignment->points.correctness;
}

const Finding* PartGrade::first_error() const {
    if (!record) return nullptr;
    for (const Finding& finding : record->result.findings) {
        if (finding.severity == Severity::error) return &finding;
    }
    return nullptr;
}

bool PartGrade::machine_failed() const {
    if (status() == GradeStatus::fail) return machine_cut_short(record->result);
    if (status() != GradeStatus::not_graded || added_since_upload) return false;
    return !record || !has_kind(record->result.findings, FindingKind::unsupported);
}

GradeStatus Grade::status() const {
    const auto parts_that_are = [&](GradeStatus wanted) {
        return std::ranges::count(parts, wanted, &PartGrade::status);
    };
    for (const GradeStatus open : {GradeStatus::needs_decision, GradeStatus::not_graded}) {
        if (parts_that_are(open) > 0) return open;
    }
    for (const GradeStatus of_all : {GradeStatus::missing, GradeStatus::pass}) {
        if (parts_that_are(of_all) == std::ssize(parts)) return of_all;
    }
    return GradeStatus::fail;
}

std::optional<Subscore> Grade::sum_of_parts() const {
    Subscore sum;
    for (const PartGrade& part : parts) {
        if (!part.score) return std::nullopt;
        sum.score += *part.score;
        sum.max_score += part.max_score;
    }
    return Subscore{in_hundredths(sum.score), in_hundredths(sum.max_score)};
}

bool Grade::machine_failed() const { return std::ranges::any_of(parts, &PartGrade::machine_failed); }

double in_hundredths(double points) { return std::round(points * 100) / 100; }

}  // namespace kgrade
