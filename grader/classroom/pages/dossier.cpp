#include <fmt/core.h>

#include "classroom/grades/moment.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "classroom/words/words.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"
#include "report/view.hpp"
#include "result/score.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

void put_particulars(Page& page, const Grade& grade) {
    const Student& student = *grade.student;
    const auto put = [&](const char* label, const std::string& text) {
        page.put(label).tab(grade_text_column).line(text);
    };
    if (grade.adjustment.override_score) page.paragraph("Reason: " + grade.adjustment.reason, grade_text_column);
    if (!student.submitted.empty()) put("Submitted", student.submitted);
    if (grade.adjustment.due) put("Extended to", moment_text(*grade.adjustment.due));
    for (const PartGrade& part : grade.parts) {
        if (part.record && !part.record->same_as.empty()) put("Same code as", part.record->same_as);
    }
    for (const Concern& concern : grade.concerns)
        page.gap().paragraph(student.id + " " + words_for(concern), 0, Ink::yellow);
}

void put_files(Page& page, const Student& student) {
    if (!student.files.empty()) page.gap().line("Files", Ink::bold);
    for (const FileFate& file : student.files) page.paragraph(file.path + ": " + words_for(file, student), 2);
    for (const auto& [part, work] : student.parts) {
        if (!work.chosen_by_staff) continue;
        const std::string chosen = work.file.empty() ? "no file" : work.file;
        page.gap().line("Staff chose " + chosen + (student.parts.size() > 1 ? " for " + part : "") + ".");
    }
}

void put_history(Page& page, const Gradebook& book, const Student& student, const PartGrade& part) {
    constexpr std::size_t digest_digits = 8;
    constexpr Column time_column{.align = Align::left, .least_width = 22};
    constexpr Column digest_column{.align = Align::left};
    constexpr Column verdict_column{.align = Align::left, .least_width = 10};
    constexpr Column points_column{.align = Align::left, .least_width = 12};
    constexpr Column file_column{.align = Align::left};
    std::vector<RunRecord> records = book.folder().history(student.id, part.name()).records;
    if (records.empty()) return;
    Table table({time_column, digest_column, verdict_column, points_column, file_column});
    for (RunRecord& record : records) {
        Result& result = record.result;
        score_result(result, *part.assignment);
        const bool counts = part.record && part.record->run == record.run && part.record->time == record.time;
        const std::string points = result.score ? points_out_of(*result.score, result.max_score) : "";
        table.add_row({(counts ? "* " : "  ") + moment_text(record.time),
                       {result.source_digest.substr(0, digest_digits), Ink::dim},
                       std::string(name_of(result.verdict)),
                       points,
                       result.file + ", " + device_text(result)});
    }
    table.put_on(page.gap().line("History", Ink::bold), 0);
    if (records.size() > 1 && part.record) page.line("  The run marked * counts.", Ink::dim);
}

/// Not through a Page, which would cut long lines.
std::string numbered_source(const std::string& name, std::string_view text) {
    std::string lines = "\n" + printable(name) + "\n";
    while (text.ends_with('\n')) text.remove_suffix(1);
    int number = 0;
    for (const std::string_view line : split(text, '\n'))
        lines += fmt::format("{:>5} | {}\n", ++number, printable(line));
    return lines;
}

std::string part_dossier(const Gradebook& book, const Grade& grade, const PartGrade& part, bool colour) {
    const Student& student = *grade.student;
    Page page(colour);
    if (grade.has_several_parts()) {
        put_underlined(page, part_heading(part));
        page.paragraph(part.record ? words_of_weight(part) : why_no_result(grade, part), 0);
    }
    put_history(page, book, student, part);
    std::string text = page.gap().text();
    if (part.status() == GradeStatus::needs_decision) {
        const std::string command = decision_command(book, student, grade.has_several_parts() ? part.name() : "");
        text += "To decide: " + printable(command) + "\n";
    }
    if (part.record) text += terminal_report(part.record->result, {colour});
    if (part.work->source.empty()) return text;
    const Submission submission = book.folder().source_of(student, part.name());
    text += numbered_source(submission.name, submission.text);
    for (const auto& [path, header] : submission.headers) text += numbered_source(path, header);
    return text;
}

}  // namespace

std::string decision_command(const Gradebook& book, const Student& student, const std::string& part) {
    std::string command = fmt::format("kgrade grade {} -a {} --out {} --only {}",
                                      shell_quoted(short_path(student.origin)), shell_quoted(book.lab().name),
                                      shell_quoted(short_path(book.folder().root())), shell_quoted(student.id));
    if (!part.empty()) command += " --part " + shell_quoted(part);
    return command + " --file FILE";
}

std::string student_dossier(const Gradebook& book, const Student& student, bool colour) {
    const Grade grade = book.grade(student);
    Page page(colour);
    page.put(full_name(student), Ink::bold).line(": " + outcome_text(grade)).gap();
    put_grade_lines(page, grade_lines(grade, book.policy()));
    put_particulars(page, grade);
    put_files(page, student);

    std::string text = page.gap().text();
    for (const PartGrade& part : grade.parts) {
        if (!text.ends_with("\n\n")) text += "\n";
        text += part_dossier(book, grade, part, colour);
    }
    return text;
}

}  // namespace kgrade
