// Grades and feedback in the forms that course systems take.
#pragma once

#include "classroom/grades/gradebook.hpp"

namespace kgrade {

struct ExportRequest {
    fs::path template_file;
    std::string column;
    bool partial = false;
};

struct Export {
    std::string content;
    std::vector<std::string> remarks;  ///< For staff: who was left out, and why.
};

/// Each throws an InputError where it cannot write what was asked.
using Exporter = Export (*)(const Gradebook&, const std::vector<Grade>&, const ExportRequest&);

Export canvas_gradebook(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export moodle_worksheet(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export canvas_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export moodle_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
/// One line for each student, and each line a whole results.json.
Export gradescope_results(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);
Export junit_report(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request);

/// Throws an InputError if a grade lacks a part and `--partial` was not given. Remarks on those who have no grade.
void require_final(const std::vector<Grade>& grades, const ExportRequest& request, Export& output);

/// Adds "what: a, b, c and 9 more", if there is anyone.
void remark_on(Export& output, const std::string& what, std::vector<std::string> who);

/// The errors behind a case's verdict, a line each.
std::string explanation_of(const Result& result, const CaseResult& one);

}  // namespace kgrade
