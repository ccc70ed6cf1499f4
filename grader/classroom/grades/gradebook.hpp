// Grades, worked out afresh from the stored measurements, today's spec, the policy and staff's adjustments.
#pragma once

#include "classroom/folder/rerun_criteria.hpp"
#include "classroom/folder/result_folder.hpp"
#include "classroom/grades/adjustments.hpp"

namespace kgrade {

struct Grade {
    const Student* student = nullptr;
    std::optional<Record> record;  ///< The one that counts, scored by today's spec.
    Adjustment adjustment;
    std::int64_t minutes_late = 0;
    double late_penalty = 0;
    std::optional<double> score;  ///< Empty, never zero, where there is no grade.
    double max_score = 0;         ///< Leaves out what is lacking.
    std::string lacking;          ///< What keeps the score from being final: "speed", or a mark.
    std::vector<std::string> attention;

    /// The result's, or "missing" or "needs_decision".
    [[nodiscard]] std::string_view verdict() const;
    /// "82.5 of 100", or "no grade".
    [[nodiscard]] std::string score_text() const;
    /// Whether a fault of the machine, and not something in the submission, left it without a result.
    [[nodiscard]] bool machine_failed() const;
};

struct GradeLine {
    std::string label;
    std::string text;
};

class Gradebook {
public:
    /// Takes the spec from `course`, else from the course that was graded with, else from the folder's own copy.
    /// Throws an InputError for a mistake in the policy or the adjustments.
    Gradebook(ResultFolder folder, const fs::path& course);
    Gradebook(const Gradebook&) = delete;
    Gradebook& operator=(const Gradebook&) = delete;

    [[nodiscard]] const ResultFolder& folder() const { return folder_; }
    [[nodiscard]] const ClassList& list() const { return list_; }
    [[nodiscard]] const Assignment& assignment() const { return assignment_; }
    [[nodiscard]] const Policy& policy() const { return policy_; }
    [[nodiscard]] std::string title() const { return assignment_.title.empty() ? assignment_.name : assignment_.title; }
    [[nodiscard]] double full_score() const;

    [[nodiscard]] Grade grade(const Student& student) const;
    /// Everyone's, without profiles and printed text, which would make memory grow with the class.
    [[nodiscard]] std::vector<Grade> grades() const;
    /// How a grade adds up, in words fit for the student.
    [[nodiscard]] std::vector<GradeLine> lines_of(const Grade& grade) const;

private:
    void take_record(Grade& grade) const;
    void add_marks(Grade& grade) const;
    void deduct_for_lateness(Grade& grade) const;

    ResultFolder folder_;
    ClassList list_;
    Assignment assignment_;
    RerunCriteria standard_;
    Policy policy_;
    std::map<std::string, Adjustment> adjustments_;
};

/// At most two decimals: "82.5".
std::string points_text(double points);

}  // namespace kgrade
