// Grades, worked out afresh from the stored measurements, today's spec, the policy and staff's adjustments.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "classroom/folder/result_folder.hpp"
#include "classroom/grades/grade.hpp"
#include "classroom/grades/part_rules.hpp"
#include "classroom/grades/policy.hpp"

namespace kgrade {

class Gradebook {
public:
    /// Takes the lab from `course`, else from the folder's course, wherever that now is, else from its own copy.
    /// Throws an InputError for a mistake in the policy or the adjustments.
    Gradebook(const ResultFolder& folder, const fs::path& course, const Encoding& encoding = {});
    /// For a caller that has the folder's list at hand.
    Gradebook(ResultFolder folder, ClassList list, const fs::path& course, const Encoding& encoding = {});
    Gradebook(const Gradebook&) = delete;
    Gradebook& operator=(const Gradebook&) = delete;

    [[nodiscard]] const ResultFolder& folder() const { return folder_; }
    [[nodiscard]] const ClassList& list() const { return list_; }
    [[nodiscard]] const Lab& lab() const { return lab_; }
    /// In the order of each grade's.
    [[nodiscard]] const std::vector<PartRules>& parts() const { return parts_; }
    [[nodiscard]] const Policy& policy() const { return policy_; }
    /// For staff, about the files that were read.
    [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }
    [[nodiscard]] const std::string& title() const { return lab_.title; }
    [[nodiscard]] double full_score() const;

    [[nodiscard]] Grade grade(const Student& student) const;
    /// With this in place of their row of adjustments.csv.
    [[nodiscard]] Grade grade(const Student& student, const Adjustment& adjustment) const;
    /// Everyone's, without counts, traces and printed text, which would make memory grow with the class. `use_whole`
    /// sees each one before it loses those, on one of many threads.
    [[nodiscard]] std::vector<Grade> grades(const std::function<void(const Grade&)>& use_whole = {}) const;

private:
    std::optional<Course> find_course();
    void read_lab(const Course& course);
    void read_copy_of_lab();
    void add_part(Assignment assignment, const Conditions& conditions);
    void take_adjustments(const Encoding& encoding);
    void add_parts(Grade& grade) const;
    void add_marks(Grade& grade) const;

    ResultFolder folder_;
    ClassList list_;
    Lab lab_;
    std::vector<PartRules> parts_;
    Policy policy_;
    std::map<std::string, Adjustment> adjustments_;
    std::vector<std::string> notices_;
};

}  // namespace kgrade
