#include "classroom/grades/gradebook.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/folder/class_text.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"

namespace kgrade {
namespace {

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

void note_refused_files(Grade& grade) {
    // Staff see the refused files when they decide.
    const auto is_for_staff = [](const PartGrade& part) {
        return part.work->open_question || part.work->chosen_by_staff;
    };
    if (std::ranges::any_of(grade.parts, is_for_staff)) return;
    for (const FileFate& file : grade.student->files) {
        if (file.use != FileUse::refused) continue;
        grade.concerns.push_back({.reason = Concern::Reason::graded_without_file, .file = file});
    }
}

/// One file may define the functions of two parts. But a copy under another part's name was likely sent by mistake.
void note_copied_parts(Grade& grade) {
    for (auto part = grade.parts.begin(); part != grade.parts.end(); ++part) {
        const PartWork& work = *part->work;
        if (work.state != SubmissionState::submitted || work.chosen_by_staff) continue;
        const auto original = std::find_if(grade.parts.begin(), part, [&](const PartGrade& earlier) {
            return earlier.work->source == work.source && earlier.work->path != work.path;
        });
        if (original == part) continue;
        grade.concerns.push_back(
            {.reason = Concern::Reason::same_file_as_part, .part = part->name(), .names = {original->name()}});
    }
}

void note_what_parts_lack(Grade& grade) {
    for (const PartGrade& part : grade.parts) {
        if (part.lacks_speed) grade.lacks.speed = true;
        if (part.has_unjudged_cases()) grade.lacks.unjudged_cases = true;
    }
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
    const auto is_staffs = [](const auto& part) { return !part.second.source.empty() && part.second.path.empty(); };
    return !student.files.empty() && std::ranges::any_of(student.parts, is_staffs);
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

void drop_bulky_fields(Result& result) {
    result.profiles.clear();
    result.profiles.shrink_to_fit();
    result.warp_requests.clear();
    result.warp_requests.shrink_to_fit();
    result.traced_case.reset();
    for (CaseResult& one : result.cases) {
        one.printed.clear();
        one.printed.shrink_to_fit();
    }
}

}  // namespace

Gradebook::Gradebook(const ResultFolder& folder, const fs::path& course, const Encoding& encoding)
    : Gradebook(folder, folder.class_list(), course, encoding) {}

Gradebook::Gradebook(ResultFolder folder, ClassList list, const fs::path& course, const Encoding& encoding)
    : folder_(std::move(folder)), list_(std::move(list)), policy_(Policy::read(folder_.policy_file())) {
    if (const std::optional<Course> today = course.empty() ? find_course() : Course::open(course)) {
        read_lab(*today);
    } else {
        read_copy_of_lab();
    }
    for (PartRules& part : parts_) part.criteria.card = folder_.card();
    take_adjustments(encoding);
}

std::optional<Course> Gradebook::find_course() {
    const bool is_where_it_was = has_lab(Course{list_.course}, folder_.lab());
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

void Gradebook::add_part(Assignment assignment, const Conditions& conditions) {
    const double scale = lab_.scale(assignment);
    parts_.push_back({.assignment = std::move(assignment), .scale = scale, .criteria = {.conditions = conditions}});
}

void Gradebook::read_lab(const Course& course) {
    lab_ = Lab::open(course, folder_.lab());
    for (const LabPart& part : lab_.parts) {
        const Assignment assignment = course.assignment(part.name);
        add_part(assignment, course_conditions(course, assignment));
    }
}

void Gradebook::read_copy_of_lab() {
    const auto copy_of = [&](const std::string& part) {
        return parse_assignment(part, read_file(folder_.spec_copy(part)), folder_.spec_copy(part));
    };
    try {
        if (fs::exists(folder_.lab_copy())) {
            lab_ = Lab::parse(folder_.lab(), read_file(folder_.lab_copy()), folder_.lab_copy());
        } else {
            lab_ = Lab::of_one(copy_of(folder_.lab()));
        }
        for (const LabPart& part : lab_.parts) add_part(copy_of(part.name), list_.conditions[part.name]);
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}\nThat copy of the spec is damaged, and the course is no longer in {}. Add "
                        "--course DIR; the next `kgrade grade` writes the copy again",
                        error.what(), list_.course));
    }
}

void Gradebook::take_adjustments(const Encoding& encoding) {
    if (!fs::exists(folder_.adjustments_file())) return;
    const TextFile file = read_class_text(folder_.adjustments_file(), encoding);
    Adjustments adjustments = read_adjustments(file, list_, policy_, full_score());
    adjustments_ = std::move(adjustments.by_id);
    notices_.insert(notices_.end(), adjustments.notices.begin(), adjustments.notices.end());
    if (const std::optional<std::string> notice = file.notice()) notices_.push_back(*notice);
}

double Gradebook::full_score() const {
    double points = lab_.worth(parts_.front().assignment);
    if (lab_.points) points = *lab_.points;
    for (const MarkRule& mark : policy_.marks) points += mark.points;
    return points;
}

void Gradebook::add_parts(Grade& grade) const {
    for (const PartRules& rules : parts_) {
        const std::size_t first = grade.concerns.size();
        grade.parts.push_back(rules.grade(*grade.student, folder_, grade.concerns));
        if (parts_.size() == 1) continue;
        for (std::size_t at = first; at < grade.concerns.size(); ++at) grade.concerns[at].part = rules.assignment.name;
    }
    if (grade.status() == GradeStatus::missing) return;
    note_copied_parts(grade);
    if (const std::optional<Subscore> sum = grade.sum_of_parts()) {
        grade.score = sum->score;
        grade.max_score = sum->max_score;
        note_what_parts_lack(grade);
    }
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
    add_parts(grade);
    note_whose_it_is(grade);
    note_refused_files(grade);

    const bool missing = grade.status() == GradeStatus::missing;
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
    std::vector<Grade> all(list_.students.size());
    const auto grade_one = [&](std::size_t place) {
        Grade& one = all[place] = grade(list_.students[place]);
        if (use_whole) use_whole(one);
        for (PartGrade& part : one.parts) {
            if (part.record) drop_bulky_fields(part.record->result);
        }
    };
    run_in_parallel({.count = all.size(), .work = grade_one});
    return all;
}

}  // namespace kgrade
