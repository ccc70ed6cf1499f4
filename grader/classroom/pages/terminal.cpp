#include <fmt/core.h>

#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "classroom/run/launched.hpp"
#include "report/terminal.hpp"
#include "result/score.hpp"
#include "system/encoding.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t attention_shown = 12;

/// From the working folder, if it lies under it.
std::string short_path(const fs::path& path) {
    std::error_code gone;
    const fs::path here = fs::current_path(gone);
    return (!gone && lies_within(path, here) ? path.lexically_relative(here) : path).string();
}

void put_attention(Page& page, const std::vector<Grade>& grades) {
    // Those with the same trouble share a line, and those with no grade come first.
    std::map<std::pair<bool, std::string>, std::vector<const Student*>> troubles;
    for (const Grade& grade : grades) {
        for (const std::string& text : grade.attention)
            troubles[{grade.score.has_value(), text}].push_back(grade.student);
    }
    std::vector<std::string> lines;
    for (const auto& [trouble, students] : troubles) {
        if (students.size() > 4) {
            lines.push_back(fmt::format("Each of {} students {}", students.size(), trouble.second));
            continue;
        }
        for (const Student* student : students) lines.push_back(full_name(*student) + " " + trouble.second);
    }
    if (!lines.empty()) page.gap().line("Needs attention", Ink::yellow);
    for (std::size_t at = 0; at < std::min(lines.size(), attention_shown); ++at) page.paragraph(lines[at], 2);
    if (lines.size() > attention_shown)
        page.line(fmt::format("  and {} more", lines.size() - attention_shown), Ink::dim);
}

void put_history(Page& page, const Gradebook& book, const Grade& grade) {
    std::vector<Record> records = book.folder().history(grade.student->id).records;
    if (!records.empty()) page.gap().line("History", Ink::bold);
    for (Record& record : records) {
        Result& result = record.result;
        score_result(result, book.assignment());
        const bool counts = grade.record && grade.record->run == record.run && grade.record->time == record.time;
        page.put(counts ? "* " : "  ")
            .put(moment_text(record.time))
            .tab(24)
            .put(result.source_digest.substr(0, 8), Ink::dim);
        page.tab(34).put(name_of(result.verdict)).tab(46);
        if (result.score) page.put(points_text(*result.score) + " of " + points_text(result.max_score));
        page.tab(60).line(
            fmt::format("{}, {}", result.file, result.device == DeviceKind::gpu ? result.card : "emulator"));
    }
    if (records.size() > 1 && grade.record) page.line("  The run marked * counts.", Ink::dim);
}

/// Not through a Page, which would cut long lines.
std::string numbered(const std::string& name, std::string_view text) {
    std::string lines = "\n" + printable(name) + "\n";
    while (text.ends_with('\n')) text.remove_suffix(1);
    int number = 0;
    for (const std::string_view line : split(text, '\n'))
        lines += fmt::format("{:>5} | {}\n", ++number, printable(line));
    return lines;
}

}  // namespace

std::string decision_command(const Gradebook& book, const Student& student) {
    return fmt::format("kgrade grade {} -a {} --out {} --only {} --file FILE", shell_word(short_path(student.origin)),
                       book.assignment().name, shell_word(short_path(book.folder().root())), shell_word(student.id));
}

std::string class_summary(const Gradebook& book, const std::vector<Grade>& grades, bool colour) {
    const ClassStatistics statistics(grades);
    Page page(colour);
    std::vector<std::string> counts;
    for (const char* verdict : {"pass", "fail", "not_graded", "needs_decision", "missing"}) {
        const std::string words = replace_all(replace_all(verdict, "needs_decision", "to decide"), "_", " ");
        if (statistics.count(verdict) > 0) counts.push_back(fmt::format("{} {}", statistics.count(verdict), words));
    }
    page.put(book.assignment().name + ": " + counted(grades.size(), "student"), Ink::bold)
        .line("; " + join(counts, ", "));
    const auto spread = [&](const char* label, const char* form, const std::vector<double>& values) {
        if (!values.empty())
            page.put(label).tab(11).line(
                fmt::format(fmt::runtime(form), median_of(values), values.front(), values.back()));
    };
    spread("Scores", "median {:.0f}%, from {:.0f}% to {:.0f}%", statistics.percents);
    spread("Speed", "median {:.3f} of the reference's, from {:.3f} to {:.3f}", statistics.ratios);
    if (book.folder().card().empty() && book.assignment().points.speed > 0)
        page.put("Speed").tab(11).line("not measured; the same command on the grading GPU adds it");
    counts.clear();
    for (const Mistake& mistake : statistics.mistakes)
        counts.push_back(fmt::format("{} {}", mistake.students.size(), name_of(mistake.kind)));
    counts.resize(std::min<std::size_t>(counts.size(), 4));
    if (!counts.empty()) page.put("Mistakes").tab(11).line(join(counts, ", "));
    std::size_t alike = 0;
    for (const SameCode& code : statistics.same_code) alike += code.students.size();
    if (alike > 0)
        page.put("Alike").tab(11).line(counted(alike, "submission") +
                                       " with the device code of another, or of a course file");
    put_attention(page, grades);
    return page.gap().text() + printable(fmt::format("Report: {}\n", short_path(book.folder().root() / "index.html")));
}

std::string student_dossier(const Gradebook& book, const Student& student, bool colour) {
    const Grade grade = book.grade(student);
    Page page(colour);
    page.put(full_name(student), Ink::bold).line(fmt::format(": {}", name_of(student.handed))).gap();
    put_grade_lines(page, book, grade);
    if (grade.adjustment.override_score) page.paragraph("Reason: " + grade.adjustment.reason, 13);
    if (!student.submitted.empty()) page.put("Submitted").tab(13).line(student.submitted);
    if (grade.adjustment.due) page.put("Extended to").tab(13).line(moment_text(*grade.adjustment.due));
    if (grade.record && !grade.record->same_as.empty()) page.put("Same code as").tab(13).line(grade.record->same_as);
    for (const std::string& text : grade.attention) page.gap().paragraph(student.id + " " + text, 0, Ink::yellow);
    if (!student.files.empty()) page.gap().line("Files", Ink::bold);
    for (const FileFate& file : student.files) page.paragraph(file.path + ": " + file.fate, 2);
    if (student.chosen_by_staff) page.gap().line("Staff chose " + student.file + ".");
    put_history(page, book, grade);
    std::string text = page.gap().text();
    if (student.handed == SubmissionState::undecided)
        text += "To decide: " + printable(decision_command(book, student)) + "\n";
    if (grade.record) text += terminal_report(grade.record->result, {colour});
    if (student.source.empty()) return text;
    const Submission submission = book.folder().source_of(student);
    text += numbered(submission.name, submission.text);
    for (const auto& [path, header] : submission.headers) text += numbered(path, header);
    return text;
}

}  // namespace kgrade
