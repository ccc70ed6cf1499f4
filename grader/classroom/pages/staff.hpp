// What staff read. These show hidden cases.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "classroom/grades/gradebook.hpp"

namespace kgrade {

/// index.html.
std::string class_page(const Gradebook& book, const std::vector<Grade>& grades);
/// For the terminal.
std::string class_summary(const Gradebook& book, const std::vector<Grade>& grades, bool colour);
/// One student's grade, result, files, history and source.
std::string student_dossier(const Gradebook& book, const Student& student, bool colour);

/// The command that settles an undecided part. `part` is empty where the lab has only one.
std::string decision_command(const Gradebook& book, const Student& student, const std::string& part);

/// From the working folder, if it lies under it.
std::string short_path(const std::filesystem::path& path);

struct StatusTally {
    GradeStatus status;
    const char* label;  ///< Follows the count.
};

constexpr std::array<StatusTally, 5> status_tallies{{
    {GradeStatus::pass, "pass"},
    {GradeStatus::fail, "fail"},
    {GradeStatus::not_graded, "not graded"},
    {GradeStatus::needs_decision, "to decide"},
    {GradeStatus::missing, "missing"},
}};

/// "3 pass, 1 missing".
std::string tallies_text(const std::map<GradeStatus, int>& statuses);

}  // namespace kgrade
