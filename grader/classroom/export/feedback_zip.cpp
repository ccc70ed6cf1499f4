#include <fmt/core.h>

#include <set>

#include "classroom/export/exports.hpp"
#include "classroom/export/zip.hpp"
#include "classroom/pages/feedback.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Export feedback_zip(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request,
                    const std::string& system) {
    Export output;
    require_final(grades, request, output);
    ZipEntries files;
    std::set<std::string> names;
    std::vector<std::string> elsewhere, disguised;
    for (const Grade& listed : grades) {
        const Student& student = *listed.student;
        if (!listed.score || student.state == SubmissionState::missing) continue;
        if (name_of(student.system) != system || student.return_name.empty()) {
            elsewhere.push_back(student.id);
            continue;
        }
        if (!names.insert(student.return_name).second) continue;
        Grade grade = book.grade(student);
        // A group shares one file, so it holds nothing that is one member's alone.
        Student group = student;
        if (!student.group.empty()) {
            group.id = student.group;
            group.name.clear();
            grade = {&group, grade.record};
            if (grade.record) grade.score = grade.record->result.score;
            if (grade.record) grade.max_score = grade.record->result.max_score;
        }
        if (system == "moodle") {
            files.emplace_back(student.return_name + "/feedback.txt", feedback_text(book, grade));
            files.emplace_back(student.return_name + "/feedback.html", feedback_html(book, grade));
        } else {
            files.emplace_back(student.return_name, feedback_text(book, grade));
            if (!student.return_name.ends_with(".cu")) disguised.push_back(student.id);
        }
    }
    output.content = zip_of(files);
    if (names.empty())
        throw InputError(
            fmt::format("no graded submission came from a {} download; feedback/ has each student's pages", system));
    remark_on(output, "Not from that system's download, so left out", elsewhere);
    remark_on(output, "Canvas shows the text under the upload's name, so these must rename it to .txt", disguised);
    output.remarks.push_back(fmt::format("Wrote feedback for {}.", counted(names.size(), "upload")));
    return output;
}

}  // namespace

Export canvas_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    return feedback_zip(book, grades, request, "canvas");
}

Export moodle_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    return feedback_zip(book, grades, request, "moodle");
}

}  // namespace kgrade
