#include "classroom/grades/gradebook.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/words.hpp"
#include "result/score.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

double in_hundredths(double points) { return std::round(points * 100) / 100; }

std::string out_of(double score, double most) { return points_text(score) + " of " + points_text(most); }

void lack(Grade& grade, const std::string& part) { grade.lacking += (grade.lacking.empty() ? "" : ", ") + part; }

void note_intake(Grade& grade) {
    const Student& student = *grade.student;
    if (student.handed == SubmissionState::undecided)
        grade.attention.push_back("needs a decision: " + student.question);
    if (student.handed == SubmissionState::stub) grade.attention.emplace_back("handed in the untouched stub");
    if (student.off_roster) grade.attention.emplace_back("is not on the roster");
    for (const FileFate& file : student.files) {
        if (file.fate.starts_with("refused") && student.handed != SubmissionState::undecided &&
            !student.chosen_by_staff)
            grade.attention.push_back(fmt::format("was graded without {} ({})", file.path, file.fate));
    }
}

}  // namespace

std::string points_text(double points) { return fmt::format("{:.10g}", in_hundredths(points) + 0.0); }

std::string_view Grade::verdict() const {
    if (student->handed == SubmissionState::missing) return "missing";
    if (student->handed == SubmissionState::undecided) return "needs_decision";
    return name_of(record ? record->result.verdict : Verdict::not_graded);
}

std::string Grade::score_text() const { return score ? out_of(*score, max_score) : "no grade"; }

bool Grade::machine_failed() const {
    return verdict() == "not_graded" && !(record && has_kind(record->result.findings, FindingKind::unsupported));
}

Gradebook::Gradebook(ResultFolder folder, const fs::path& course)
    : folder_(std::move(folder)), list_(folder_.class_list()), policy_(Policy::read(folder_.policy_file())) {
    const std::string& name = folder_.assignment();
    std::error_code unreachable;
    if (!course.empty() || fs::exists(Course{list_.course}.spec_file(name), unreachable)) {
        const Course today = Course::open(course.empty() ? fs::path(list_.course) : course);
        assignment_ = today.assignment(name);
        standard_.conditions = course_conditions(today, assignment_);
    } else {
        assignment_ = parse_assignment(name, read_file(folder_.spec_copy()), folder_.spec_copy());
        standard_.conditions = list_.conditions;
    }
    standard_.card = folder_.card();
    adjustments_ = read_adjustments(folder_.adjustments_file(), list_, policy_, full_score());
}

double Gradebook::full_score() const {
    double points = assignment_.points.correctness + assignment_.points.speed;
    for (const MarkRule& mark : policy_.marks) points += mark.points;
    return points;
}

void Gradebook::take_record(Grade& grade) const {
    const RunHistory history = folder_.history(grade.student->id);
    grade.attention.insert(grade.attention.end(), history.unreadable.begin(), history.unreadable.end());
    const Record* record = counting_record(history.records, grade.student->source, standard_);
    if (record == nullptr) return grade.attention.push_back("has not been run yet; grade the class again");
    grade.record = *record;
    Result& result = grade.record->result;
    if (result.device == DeviceKind::gpu && !result.speed_obstacle && result.card != standard_.card)
        result.speed_obstacle = {SpeedObstacle::Reason::not_the_class_card, result.card};
    score_result(result, assignment_);
    grade.score = result.score;
    if (!result.score) return grade.attention.push_back("was not graded: " + why_not_graded(result));

    grade.max_score = result.max_score;
    const bool untimed = result.speed_obstacle && result.speed.max_score > 0;
    if (untimed) lack(grade, "speed");
    if (result.correctness.max_score < assignment_.points.correctness) lack(grade, "cases that could not be judged");
    if (untimed && !standard_.card.empty()) grade.attention.push_back("has no speed score: " + why_not_timed(result));
    for (const Finding& finding : result.findings) {
        if (finding.kind == FindingKind::limit && finding.severity == Severity::note)
            grade.attention.push_back(words_for(finding).message);
    }
    if (has_kind(result.findings, FindingKind::unsupported))
        grade.attention.emplace_back("uses something unsupported, so not every check could run");
    if (!record->conditions.same_cases(standard_.conditions))
        grade.attention.emplace_back("was graded before the spec or the datasets changed; grade the class again");
    const Result& last = history.records.back().result;
    if (last.verdict == Verdict::not_graded && last.source_digest == result.source_digest)
        grade.attention.push_back("keeps an earlier result, as the last run was not graded: " + why_not_graded(last));
}

void Gradebook::add_marks(Grade& grade) const {
    for (const MarkRule& mark : policy_.marks) {
        const auto given = grade.adjustment.marks.find(mark.name);
        if (given == grade.adjustment.marks.end()) {
            lack(grade, mark.name);
            continue;
        }
        *grade.score += given->second;
        grade.max_score += mark.points;
    }
}

void Gradebook::deduct_for_lateness(Grade& grade) const {
    const Student& student = *grade.student;
    const LatePolicy& late = *policy_.late;
    std::optional<std::int64_t> submitted = grade.adjustment.submitted;
    try {
        if (!submitted && !student.submitted.empty()) submitted = parse_moment(student.submitted, late.calendar);
    } catch (const InputError& error) {
        lack(grade, "a submission time");
        return grade.attention.push_back(
            fmt::format("needs a time under `submitted` in adjustments.csv: {}", error.what()));
    }
    if (!submitted) {
        // Canvas says who was on time.
        if (student.system == "canvas" && !student.marked_late) return;
        return grade.attention.push_back(
            fmt::format("{}has no submission time, so no late penalty applies; add one under "
                        "`submitted` in adjustments.csv",
                        student.marked_late ? "is marked late but " : ""));
    }
    grade.minutes_late = late.minutes_late(*submitted, grade.adjustment.due.value_or(late.due));
    grade.late_penalty = in_hundredths(*grade.score * late.percent_off(grade.minutes_late) / 100);
    *grade.score -= grade.late_penalty;
}

Grade Gradebook::grade(const Student& student) const {
    Grade grade{&student};
    grade.max_score = full_score();
    if (const auto found = adjustments_.find(student.id); found != adjustments_.end()) grade.adjustment = found->second;
    note_intake(grade);
    if (!student.source.empty()) take_record(grade);
    if (grade.adjustment.override_score) {
        // Staff have had the last word.
        grade.attention.clear();
        grade.lacking.clear();
        grade.score = grade.adjustment.override_score;
        grade.max_score = full_score();
    } else if (grade.score) {
        add_marks(grade);
        if (policy_.late) deduct_for_lateness(grade);
    } else if (student.handed == SubmissionState::missing && !grade.adjustment.marks.empty()) {
        grade.attention.emplace_back("has marks but no submission; give an override if they should count");
    } else if (student.handed == SubmissionState::missing && policy_.missing_is_zero) {
        grade.score = 0;
    }
    if (grade.score) grade.score = in_hundredths(*grade.score);
    return grade;
}

std::vector<Grade> Gradebook::grades() const {
    std::vector<Grade> all;
    all.reserve(list_.students.size());
    for (const Student& student : list_.students) {
        throw_if_interrupted();
        Grade& one = all.emplace_back(grade(student));
        if (!one.record) continue;
        one.record->result.profiles = std::vector<KernelProfile>();
        for (CaseResult& ran : one.record->result.cases) std::string().swap(ran.printed);
    }
    return all;
}

std::vector<GradeLine> Gradebook::lines_of(const Grade& grade) const {
    std::vector<GradeLine> lines;
    if (grade.record && grade.record->result.score) {
        const Result& result = grade.record->result;
        lines.push_back({"Correctness", out_of(result.correctness.score, result.correctness.max_score)});
        const std::string why = result.verdict != Verdict::pass ? ": speed counts once every case passes"
                                : result.ratio ? fmt::format(", at {:.3f} times the reference's speed", *result.ratio)
                                               : ": too slow to finish";
        if (result.speed.max_score > 0) {
            lines.push_back({"Speed", !result.speed_obstacle ? out_of(result.speed.score, result.speed.max_score) + why
                                                             : "not measured: " + why_not_timed(result)});
        }
        for (const MarkRule& mark : policy_.marks) {
            const auto given = grade.adjustment.marks.find(mark.name);
            lines.push_back({mark.name, given == grade.adjustment.marks.end() ? "not marked yet"
                                                                              : out_of(given->second, mark.points)});
        }
    }
    if (grade.minutes_late > 0) {
        lines.push_back(
            {"Late", fmt::format("-{}, for {}", points_text(grade.late_penalty),
                                 grade.minutes_late == 1 ? "1 min" : duration_text(60.0 * grade.minutes_late))});
    }
    lines.push_back({"Grade", grade.score_text() + (grade.adjustment.override_score ? ", set by staff" : "") +
                                  (grade.lacking.empty() ? "" : ", without " + grade.lacking)});
    if (!grade.adjustment.comment.empty()) lines.push_back({"Comment", grade.adjustment.comment});
    return lines;
}

}  // namespace kgrade
