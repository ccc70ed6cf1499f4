#include <fmt/core.h>

#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "report/terminal.hpp"

namespace kgrade {

std::string full_name(const Student& student) {
    return student.name.empty() ? student.id : fmt::format("{} ({})", student.name, student.id);
}

std::string why_no_result(const Student& student) {
    if (student.handed == SubmissionState::missing) return "Nothing was handed in.";
    if (student.handed == SubmissionState::undecided)
        return "Staff have to look at this upload: " + student.question + ".";
    return "This has not been run yet.";
}

void put_grade_lines(Page& page, const Gradebook& book, const Grade& grade) {
    for (const GradeLine& line : book.lines_of(grade)) {
        page.put(line.label).tab(13);
        if (display_width(line.text) + std::max<std::size_t>(display_width(line.label) + 1, 13) <= page_width) {
            page.line(line.text, line.label == "Grade" ? Ink::bold : Ink::plain);
        } else {
            page.end_line().paragraph(line.text, 2);
        }
    }
}

std::string feedback_text(const Gradebook& book, const Grade& grade) {
    Page page(false);
    page.line(book.title() + ": feedback for " + full_name(*grade.student)).gap();
    put_grade_lines(page, book, grade);
    if (!grade.record) return page.gap().paragraph(why_no_result(*grade.student), 0).text();
    page.gap().line("The grader's report").line("-------------------");
    return page.text() + terminal_report(for_student(grade.record->result), {});
}

}  // namespace kgrade
