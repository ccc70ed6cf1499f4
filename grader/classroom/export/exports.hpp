// Grades and feedback in the forms that course systems take.
#pragma once

#include <string>
#include <vector>

#include "classroom/grades/gradebook.hpp"
#include "system/encoding.hpp"

namespace kgrade {

struct ExportRequest {
    fs::path template_file;
    std::string column;
    bool partial = false;
    std::string points;  ///< What the grade is out of, for Gradescope.
    Encoding encoding;   ///< Of the template.
};

struct Export {
    std::string content;
    std::vector<std::string> remarks;  ///< For staff: who was left out, and why.
    bool has_grade = true;             ///< If not, the content says so, and the command ends as for `not_graded`.
};

/// Each throws an InputError where it cannot write what was asked.
using Exporter = Export (*)(const Gradebook&, const std::vector<Grade>&, const ExportRequest&);

Export canvas_gradebook(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export moodle_worksheet(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export canvas_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export moodle_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
/// One line for each student, and each line a complete results.json.
Export gradescope_results(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export junit_report(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);

}  // namespace kgrade
