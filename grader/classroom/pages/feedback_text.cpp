#include <fmt/core.h>

#include <algorithm>

#include "classroom/grades/redaction.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/words/words.hpp"
#include "report/terminal.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::string feedback_on_part(const Grade& grade, const PartGrade& part) {
    Page page(/*colour=*/false);
    if (grade.has_several_parts()) put_underlined(page, part_heading(part));
    if (!part.record) return page.paragraph(why_no_result(grade, part), 0).text();
    if (part.question) page.paragraph(words_of_question(*part.question), 0).gap();
    if (grade.has_several_parts()) {
        page.paragraph(words_of_weight(part), 0).gap();
    } else {
        put_underlined(page, "The grader's report");
    }
    return page.text() + terminal_report(for_student(part.record->result), {});
}

}  // namespace

std::string full_name(const Student& student) {
    if (student.name.empty()) return student.id;
    return fmt::format("{} ({})", student.name, student.id);
}

std::string words_of_question(const Question& question) {
    return "Staff have to look at this upload: " + words_for(question) + ".";
}

std::string why_no_result(const Grade& grade, const PartGrade& part) {
    if (part.work->open_question) return words_of_question(*part.work->open_question);
    if (part.status() != GradeStatus::missing) return "This has not been run yet.";
    if (grade.status() == GradeStatus::missing) return "Nothing was handed in.";
    return fmt::format("Nothing was handed in for this part. Its file is {}.", part_file_name(part.name()));
}

std::string part_heading(const PartGrade& part) { return part.name() + ": " + part.assignment->title; }

std::string words_of_weight(const PartGrade& part) {
    const Points& points = part.assignment->points;
    return fmt::format("Its {} points count as {} of the lab's.", points_text(points.correctness + points.speed),
                       points_text(part.worth()));
}

void put_grade_lines(Page& page, const std::vector<GradeLine>& lines) {
    for (const GradeLine& line : lines) {
        const std::size_t start = std::max(display_width(line.label) + 1, grade_text_column);
        page.put(line.label).tab(grade_text_column);
        if (start + display_width(line.text) <= page_width) {
            page.line(line.text, line.is_total ? Ink::bold : Ink::plain);
        } else {
            page.end_line().paragraph(line.text, 2);
        }
    }
}

void put_underlined(Page& page, const std::string& heading) {
    page.line(heading, Ink::bold).line(std::string(std::min(display_width(heading), page_width), '-'));
}

std::string feedback_text(const Gradebook& book, const Grade& grade) {
    Page page(/*colour=*/false);
    page.line(book.title() + ": feedback for " + full_name(*grade.student)).gap();
    put_grade_lines(page, grade_lines(grade, book.policy()));
    std::string text = page.text();
    for (const PartGrade& part : grade.parts) text += "\n" + feedback_on_part(grade, part);
    return text;
}

}  // namespace kgrade
