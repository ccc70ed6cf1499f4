#include "classroom/grades/gradebook.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/next_step.hpp"
#include "classroom/folder/class_text.hpp"
#include "result/score.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

void ask_staff(Grade& grade, const std::optional<Question>& question) {
    grade.question = question;
    grade.concerns.push_back({.reason = Concern::Reason::needs_decision, .question = question});
}

void note_whose_it_is(Grade& grade) {
    const Student& student = *grade.student;
    if (!student.possible_matches.empty()) {
        const auto reason = student.off_roster ? Concern::Reason::may_be_anothers : Concern::Reason::may_have_upload;
        grade.concerns.push_back({.reason = reason, .names = student.possible_matches});
    } else if (student.off_roster) {
        grade.concerns.push_back({Concern::Reason::off_roster});
    }
    if (!student.rival_origin.empty())
        grade.concerns.push_back({.reason = Concern::Reason::rival_upload, .names = {student.rival_origin}});
}

void note_intake(Grade& grade) {
    const Student& student = *grade.student;
    if (student.state == SubmissionState::undecided) ask_staff(grade, student.open_question);
    if (student.state == SubmissionState::stub) grade.concerns.push_back({Concern::Reason::untouched_stub});
    note_whose_it_is(grade);

    // Staff see the refused files when they decide.
    if (student.state == SubmissionState::undecided || student.chosen_by_staff) return;
    for (const FileFate& file : student.files) {
        if (file.use != FileUse::refused) continue;
        grade.concerns.push_back({.reason = Concern::Reason::graded_without_file, .file = file});
    }
}

void note_findings(Grade& grade) {
    const std::vector<Finding>& findings = grade.record->result.findings;
    for (const Finding& finding : findings) {
        if (finding.kind != FindingKind::limit || finding.severity != Severity::note) continue;
        grade.concerns.push_back({.reason = Concern::Reason::limit_reached, .finding = finding});
    }
    if (has_kind(findings, FindingKind::unsupported)) grade.concerns.push_back({Concern::Reason::uses_unsupported});
}

bool was_entered_for_past_upload(std::int64_t time, const Student& student, const Calendar& calendar) {
    return std::any_of(student.past_uploads.begin(), student.past_uploads.end(), [&](const PastUpload& past) {
        try {
            return !past.staff_time.empty() && parse_moment(past.staff_time, calendar) == time;
        } catch (const InputError&) {
            return false;
        }
    });
}

bool is_graded_on_staffs_file(const Student& student) {
    const auto is_graded = [](const FileFate& file) {
        return file.use == FileUse::solution || file.use == FileUse::stub;
    };
    return student.chosen_by_staff && !student.files.empty() &&
           std::none_of(student.files.begin(), student.files.end(), is_graded);
}

/// Staff's word goes before the download's. Where there is neither, it notes that.
std::optional<std::int64_t> submission_time(Grade& grade, const Calendar& calendar) {
    const Student& student = *grade.student;
    if (grade.adjustment.submitted) {
        if (!was_entered_for_past_upload(*grade.adjustment.submitted, student, calendar))
            return grade.adjustment.submitted;
        grade.concerns.push_back({Concern::Reason::time_of_earlier_upload});
        if (student.submitted.empty()) {
            grade.lacks.submission_time = true;
            return std::nullopt;
        }
    } else if (is_graded_on_staffs_file(student) && !student.submitted.empty()) {
        grade.concerns.push_back({Concern::Reason::staff_file_has_uploads_time});
    }
    if (student.submitted.empty()) {
        // Canvas gives no times, but marks everyone who was late.
        if (student.marked_late) {
            grade.concerns.push_back({Concern::Reason::marked_late_without_time});
        } else if (student.system != CourseSystem::canvas) {
            grade.concerns.push_back({Concern::Reason::no_submission_time});
        }
        return std::nullopt;
    }
    try {
        return parse_moment(student.submitted, calendar);
    } catch (const InputError& error) {
        grade.lacks.submission_time = true;
        grade.concerns.push_back({.reason = Concern::Reason::unreadable_time, .error = error.what()});
        return std::nullopt;
    }
}

void deduct_for_lateness(Grade& grade, const LatePolicy& late) {
    const std::optional<std::int64_t> submitted = submission_time(grade, late.calendar);
    if (!submitted) return;
    const std::int64_t due = grade.adjustment.due.value_or(late.due);
    grade.minutes_late = late.minutes_late(*submitted, due);
    grade.late_penalty = in_hundredths(*grade.score * late.percent_off(grade.minutes_late, due) / 100);
    *grade.score -= grade.late_penalty;
}

/// Whether the result may be of the wrong file, which another of the student's would have mended.
bool may_be_of_wrong_file(const Grade& grade) {
    const Finding* error = grade.first_error();
    const bool did_not_build =
        error != nullptr && error->cases.empty() && error->kind != FindingKind::missing_technique;
    return did_not_build && !grade.student->candidates.empty();
}

/// The course that the user works in, or else the one that the folder lies in, if it is the folder's.
std::optional<Course> folders_course_nearby(const ResultFolder& folder) {
    std::vector<fs::path> places;
    if (const std::optional<fs::path> nearest = Course::nearest()) places.push_back(*nearest);
    for (fs::path place = folder.root(); place.has_relative_path(); place = place.parent_path())
        places.push_back(place);
    for (const fs::path& place : places) {
        if (folder.is_bound_to(Course{place})) return Course::open(place);
    }
    return std::nullopt;
}

void drop_bulky_parts(Result& result) {
    result.profiles.clear();
    result.profiles.shrink_to_fit();
    for (CaseResult& one : result.cases) {
        one.printed.clear();
        one.printed.shrink_to_fit();
    }
}

}  // namespace

Gradebook::Gradebook(ResultFolder folder, const fs::path& course, const Encoding& encoding)
    : folder_(std::move(folder)), list_(folder_.class_list()), policy_(Policy::read(folder_.policy_file())) {
    read_spec(course);
    criteria_.card = folder_.card();
    take_adjustments(encoding);
}

std::optional<Course> Gradebook::find_course() {
    std::error_code unreachable;
    const bool is_where_it_was = fs::exists(Course{list_.course}.spec_file(folder_.assignment()), unreachable);
    std::optional<Course> nearby = folders_course_nearby(folder_);
    if (nearby && nearby->root != list_.course && is_where_it_was) {
        notices_.push_back(fmt::format("The points are those of the course in {}, though the class was graded in {}.",
                                       nearby->root.string(), list_.course));
    }
    if (nearby) return nearby;
    if (is_where_it_was && folder_.has_other_secret_than(Course{list_.course})) {
        notices_.push_back(
            fmt::format("The points are those of the course in {}, which has another secret than the class was graded "
                        "with. If the class's own course has moved, add --course DIR.",
                        list_.course));
    }
    if (is_where_it_was) return Course::open(list_.course);
    notices_.push_back(
        fmt::format("The course is no longer in {}, so the points are those of the last `kgrade grade`. Add --course "
                    "DIR for today's.",
                    list_.course));
    return std::nullopt;
}

void Gradebook::read_spec(const fs::path& course) {
    const std::string& name = folder_.assignment();
    if (const std::optional<Course> today = course.empty() ? find_course() : Course::open(course)) {
        assignment_ = today->assignment(name);
        criteria_.conditions = course_conditions(*today, assignment_);
        return;
    }
    try {
        assignment_ = parse_assignment(name, read_file(folder_.spec_copy()), folder_.spec_copy());
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}\nThat copy of the spec is damaged, and the course is no longer in {}. Add "
                        "--course DIR; the next `kgrade grade` writes the copy again",
                        error.what(), list_.course));
    }
    criteria_.conditions = list_.conditions;
}

void Gradebook::take_adjustments(const Encoding& encoding) {
    if (!fs::exists(folder_.adjustments_file())) return;
    const TextFile file = read_class_text(folder_.adjustments_file(), encoding);
    Adjustments adjustments = read_adjustments(file, list_, policy_, full_score());
    adjustments_ = std::move(adjustments.by_id);
    notices_.insert(notices_.end(), adjustments.notices.begin(), adjustments.notices.end());
    if (const std::optional<std::string> notice = file.notice()) notices_.push_back(*notice);
}

std::string Gradebook::title() const {
    if (assignment_.title.empty()) return assignment_.name;
    return assignment_.title;
}

double Gradebook::full_score() const {
    double points = assignment_.points.correctness + assignment_.points.speed;
    for (const MarkRule& mark : policy_.marks) points += mark.points;
    return points;
}

void Gradebook::score_by_todays_rules(Result& result) const {
    const bool timed = result.device == DeviceKind::gpu && !result.speed_obstacle;
    if (timed && result.card != criteria_.card)
        result.speed_obstacle = SpeedObstacle{.reason = SpeedObstacle::Reason::not_the_class_card, .card = result.card};
    score_result(result, assignment_);
    add_next_step(result, assignment_);
}

void Gradebook::take_record(Grade& grade) const {
    RunHistory history = folder_.history(grade.student->id);
    try {
        static_cast<void>(folder_.source_of(*grade.student));
    } catch (const InputError& error) {
        grade.source_error = error.what();
        history.unreadable.push_back(grade.source_error);
    }
    for (const std::string& error : history.unreadable)
        grade.concerns.push_back({.reason = Concern::Reason::unreadable_file, .error = error});
    const RunRecord* record = counting_record(history.records, grade.student->source, criteria_);
    if (record == nullptr) {
        grade.concerns.push_back({Concern::Reason::not_run_yet});
        return;
    }

    grade.record = *record;
    Result& result = grade.record->result;
    score_by_todays_rules(result);
    if (!result.score) {
        grade.concerns.push_back({.reason = Concern::Reason::not_graded, .not_graded = result.not_graded});
        return;
    }

    if (may_be_of_wrong_file(grade)) {
        const Student& student = *grade.student;
        ask_staff(grade, Question{.reason = Question::Reason::does_not_build,
                                  .count = student.candidates.size(),
                                  .file = student.file,
                                  .text = student.candidates[0]});
        return;
    }

    grade.score = result.score;
    grade.max_score = result.max_score;
    note_what_the_result_lacks(grade);
    note_findings(grade);
    if (!record->conditions.same_cases(criteria_.conditions))
        grade.concerns.push_back({Concern::Reason::cases_changed});
    if (machine_cut_short(result))
        grade.concerns.push_back({.reason = Concern::Reason::cut_short, .not_graded = result.not_graded});
    const Result& last = history.records.back().result;
    if (last.verdict == Verdict::not_graded && last.source_digest == result.source_digest)
        grade.concerns.push_back({.reason = Concern::Reason::last_run_not_graded, .not_graded = last.not_graded});
}

void Gradebook::note_what_the_result_lacks(Grade& grade) const {
    const Result& result = grade.record->result;
    grade.lacks.speed = result.speed_obstacle && result.speed.max_score > 0;
    grade.lacks.unjudged_cases = result.correctness.max_score < assignment_.points.correctness;
    const bool class_is_timed = !criteria_.card.empty();
    if (grade.lacks.speed && class_is_timed)
        grade.concerns.push_back({.reason = Concern::Reason::no_speed_score, .speed_obstacle = result.speed_obstacle});
}

void Gradebook::add_marks(Grade& grade) const {
    for (const MarkRule& mark : policy_.marks) {
        const auto given = grade.adjustment.marks.find(mark.name);
        if (given == grade.adjustment.marks.end()) {
            grade.lacks.marks.push_back(mark.name);
            continue;
        }
        *grade.score += given->second;
        grade.max_score += mark.points;
    }
}

Grade Gradebook::grade(const Student& student) const {
    const auto row = adjustments_.find(student.id);
    return grade(student, row == adjustments_.end() ? Adjustment() : row->second);
}

Grade Gradebook::grade(const Student& student, const Adjustment& adjustment) const {
    Grade grade{.student = &student, .adjustment = adjustment, .max_score = full_score()};
    note_intake(grade);
    if (!student.source.empty()) take_record(grade);

    const bool missing = student.state == SubmissionState::missing;
    if (grade.adjustment.override_score) {
        // Staff have had the last word.
        std::erase_if(grade.concerns,
                      [](const Concern& one) { return one.reason != Concern::Reason::unreadable_file; });
        grade.lacks = {};
        grade.score = grade.adjustment.override_score;
        grade.max_score = full_score();
    } else if (grade.score) {
        add_marks(grade);
        if (policy_.late) deduct_for_lateness(grade, *policy_.late);
    } else if (missing && !grade.adjustment.marks.empty()) {
        grade.concerns.push_back({Concern::Reason::marks_without_submission});
    } else if (missing && policy_.missing_is_zero && student.possible_matches.empty()) {
        grade.score = 0;
    }
    if (grade.score) grade.score = in_hundredths(*grade.score);
    return grade;
}

std::vector<Grade> Gradebook::grades(const std::function<void(const Grade&)>& use_whole) const {
    std::vector<Grade> all;
    all.reserve(list_.students.size());
    for (const Student& student : list_.students) {
        throw_if_interrupted();
        Grade one = grade(student);
        if (use_whole) use_whole(one);
        if (one.record) drop_bulky_parts(one.record->result);
        all.push_back(std::move(one));
    }
    return all;
}

}  // namespace kgrade
