// One student's grade, as data. classroom/words puts it into words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classroom/folder/records.hpp"
#include "classroom/grades/adjustments.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// The result's verdict, or why there is no result. Its stored name is the `verdict` of grades.csv.
enum class GradeStatus { pass, fail, not_graded, needs_decision, missing };

constexpr auto stored_names(GradeStatus) {
    return std::array{"pass", "fail", "not_graded", "needs_decision", "missing"};
}

/// What keeps a score from being final.
struct Lacking {
    bool speed = false;
    bool unjudged_cases = false;
    std::vector<std::string> marks;
    bool submission_time = false;

    [[nodiscard]] bool any() const { return speed || unjudged_cases || !marks.empty() || submission_time; }
};

/// Something about a student that staff should look at.
struct Concern {
    enum class Reason {
        needs_decision,  ///< `question`
        untouched_stub,
        part_missing,
        part_only_in_earlier_upload,
        part_added_since,   ///< `names` is the download that has their upload.
        same_file_as_part,  ///< `names` is that other part.
        named_for_another,  ///< `names` are the file and that assignment.
        off_roster,
        may_be_anothers,      ///< `names` are the students whose it may be.
        may_have_upload,      ///< `names` are the uploads that may be theirs.
        rival_upload,         ///< `names` is the download that has it.
        graded_without_file,  ///< `file`
        unreadable_file,      ///< `error`
        not_run_yet,
        not_graded,      ///< `not_graded`
        no_speed_score,  ///< `speed_obstacle`
        limit_reached,   ///< `finding`
        uses_unsupported,
        cases_changed,
        cut_short,            ///< `not_graded`
        last_run_not_graded,  ///< `not_graded`
        unreadable_time,      ///< `error`
        no_submission_time,
        marked_late_without_time,
        time_of_earlier_upload,
        staff_file_has_uploads_time,
        marks_without_submission,
    };

    Reason reason = Reason::not_run_yet;
    std::string part;  ///< Set if it is about one of several.
    std::optional<Question> question;
    std::optional<FileFate> file;
    std::optional<NotGraded> not_graded;
    std::optional<SpeedObstacle> speed_obstacle;
    std::optional<Finding> finding;
    std::string error;
    std::vector<std::string> names;
};

/// Its points are the lab's, and those in its record are the part's own.
struct PartGrade {
    const Assignment* assignment = nullptr;
    const PartWork* work = nullptr;
    double scale = 1;                  ///< The lab's points for each of the part's own.
    bool added_since_upload = false;   ///< The lab had no such part when the upload was taken in.
    std::optional<RunRecord> record;   ///< The one that counts, scored by today's spec.
    std::optional<Question> question;  ///< What staff must decide before there is a score.
    std::optional<double> score;       ///< 0 if it alone is missing. Empty where it has no grade.
    double max_score = 0;              ///< Leaves out what it lacks.
    bool lacks_speed = false;
    std::string source_error;  ///< Why the folder's copy of their source cannot be read, if it cannot.

    [[nodiscard]] const std::string& name() const { return assignment->name; }
    /// Its points when it lacks nothing.
    [[nodiscard]] double worth() const;
    [[nodiscard]] GradeStatus status() const;
    /// The record's result, if that has a score and is not in question.
    [[nodiscard]] const Result* scored_result() const;
    /// The share of the reference's speed, if it was measured and counts.
    [[nodiscard]] std::optional<double> counted_ratio() const;
    /// Whether its score is out of fewer points, as some cases could not be judged.
    [[nodiscard]] bool has_unjudged_cases() const;
    /// The result's first error, if it has one.
    [[nodiscard]] const Finding* first_error() const;
    /// Whether the folder's copy of their source is damaged.
    [[nodiscard]] bool lost_source() const { return !source_error.empty(); }
    /// Whether a fault of the machine, and not something in the submission, left it without a whole result.
    [[nodiscard]] bool machine_failed() const;
};

struct Grade {
    const Student* student = nullptr;
    std::vector<PartGrade> parts;  ///< In the lab's order.
    Adjustment adjustment;
    std::int64_t minutes_late = 0;
    double late_penalty = 0;
    std::optional<double> score;  ///< Empty, never zero, where there is no grade.
    double max_score = 0;         ///< Leaves out what it lacks.
    Lacking lacks;
    std::vector<Concern> concerns;

    [[nodiscard]] bool has_several_parts() const { return parts.size() > 1; }
    /// That of its worst part. It fails for a part that is missing, unless they all are.
    [[nodiscard]] GradeStatus status() const;
    /// Before marks, lateness and overrides. Empty unless every part has a score.
    [[nodiscard]] std::optional<Subscore> sum_of_parts() const;
    [[nodiscard]] bool machine_failed() const;
};

/// The precision to which grades are given.
double in_hundredths(double points);

}  // namespace kgrade
