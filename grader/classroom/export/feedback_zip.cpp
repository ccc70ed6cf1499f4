#include <fmt/core.h>

#include <set>

#include "classroom/export/exports.hpp"
#include "classroom/export/remarks.hpp"
#include "classroom/export/zip.hpp"
#include "classroom/pages/feedback.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// One student for each graded upload that came from `system`. Throws an InputError if there is none.
std::vector<const Student*> feedback_recipients(const std::vector<Grade>& grades, CourseSystem system, Export& output) {
    std::vector<const Student*> recipients;
    std::set<std::string> return_names;
    std::vector<std::string> from_elsewhere;
    for (const Grade& grade : grades) {
        const Student& student = *grade.student;
        if (!grade.score || student.is_missing()) continue;
        if (student.system != system || student.return_name.empty()) {
            from_elsewhere.push_back(student.id);
        } else if (!return_names.contains(student.return_name)) {
            return_names.insert(student.return_name);
            recipients.push_back(&student);
        }
    }
    if (recipients.empty()) {
        throw InputError(fmt::format("no graded submission came from a {} download; feedback/ has each student's pages",
                                     name_of(system)));
    }
    remark_on(output, "Not from that system's download, so left out", from_elsewhere);
    return recipients;
}

/// The grade that an upload's feedback shows. A group shares one file, so it holds nothing that is one member's alone.
class UploadGrade {
public:
    UploadGrade(const Gradebook& book, const Student& student) : grade_(book.grade(student)) {
        if (student.group.empty()) return;
        group_ = student;
        group_.id = student.group;
        group_.name.clear();
        grade_ = Grade{.student = &group_, .parts = grade_.parts};
        if (const std::optional<Subscore> sum = grade_.sum_of_parts()) {
            grade_.score = sum->score;
            grade_.max_score = sum->max_score;
        }
    }
    UploadGrade(const UploadGrade&) = delete;
    UploadGrade& operator=(const UploadGrade&) = delete;

    [[nodiscard]] const Grade& grade() const { return grade_; }

private:
    Student group_;
    Grade grade_;
};

void finish_feedback_zip(Export& output, const ZipEntries& files, std::size_t uploads) {
    output.content = zip_of(files);
    output.remarks.push_back(fmt::format("Wrote feedback for {}.", counted(uploads, "upload")));
}

}  // namespace

Export canvas_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output = begin_export(grades, request);
    const std::vector<const Student*> recipients = feedback_recipients(grades, CourseSystem::canvas, output);
    ZipEntries files;
    std::vector<std::string> must_rename;
    for (const Student* student : recipients) {
        const UploadGrade upload(book, *student);
        files.emplace_back(student->return_name, feedback_text(book, upload.grade()));
        if (!student->return_name.ends_with(".cu")) must_rename.push_back(student->id);
    }
    remark_on(output, "Canvas shows the text under the upload's name, so these must rename it to .txt", must_rename);
    finish_feedback_zip(output, files, recipients.size());
    return output;
}

Export moodle_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    Export output = begin_export(grades, request);
    const std::vector<const Student*> recipients = feedback_recipients(grades, CourseSystem::moodle, output);
    ZipEntries files;
    for (const Student* student : recipients) {
        const UploadGrade upload(book, *student);
        files.emplace_back(student->return_name + "/feedback.txt", feedback_text(book, upload.grade()));
        files.emplace_back(student->return_name + "/feedback.html", feedback_html(book, upload.grade()));
    }
    finish_feedback_zip(output, files, recipients.size());
    return output;
}

}  // namespace kgrade
