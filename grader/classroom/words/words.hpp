// The words for a class's data. Nothing decides by them, but those for a state are the `outcome` of grades.csv.
#pragma once

#include <string>
#include <vector>

#include "classroom/folder/rerun_criteria.hpp"
#include "classroom/folder/student.hpp"
#include "classroom/grades/grade.hpp"
#include "classroom/grades/policy.hpp"

namespace kgrade {

/// "a, b, c and 9 more".
std::string first_few(std::vector<std::string> names);

/// "graded", "untouched stub", "missing" or "needs a decision".
std::string words_for(SubmissionState state);
/// "pass", "fail", "not graded", "needs decision" or "missing".
std::string words_for(GradeStatus status);
/// "it is a link".
std::string words_for(const Refusal& refusal);
/// What became of the file: "included", "refused: it is a link".
std::string words_for(const FileFate& file);
/// The same for one of a student's. In a lab of several parts it says which: "graded as scan".
std::string words_for(const FileFate& file, const Student& student);
/// "2 files could be the solution".
std::string words_for(const Question& question);
/// Follows a count: "new", "source changed".
std::string words_for(RunReason reason);
/// Completes "without ": "speed, report".
std::string words_for(const Lacking& lacks);
/// Follows the student's name: "is not on the roster".
std::string words_for(const Concern& concern);

/// At most two decimals: "82.5".
std::string points_text(double points);
/// A share of the reference's speed, as it is exported: "0.5000".
std::string ratio_text(double ratio);
/// "82.5 of 100".
std::string points_out_of(double score, double most);
/// "82.5 of 100", or "no grade".
std::string score_text(const Grade& grade);

struct GradeLine {
    std::string label;
    std::string text;
    bool is_total = false;
};

/// For grades.csv: "graded", "untouched stub", "missing", "needs a decision" or "not graded".
std::string outcome_text(const Grade& grade);

/// How a part's own points add up. Empty if it has no score.
std::vector<GradeLine> result_lines(const PartGrade& part);
/// How a grade adds up, in words fit for the student.
std::vector<GradeLine> grade_lines(const Grade& grade, const Policy& policy);

}  // namespace kgrade
