#include "classroom/pages/publish.hpp"

#include <fmt/core.h>

#include <set>

#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string grades_csv(const Gradebook& book, const std::vector<Grade>& grades) {
    std::vector<std::string> header{"id",      "name",        "verdict", "score",    "max_score",    "complete",
                                    "outcome", "correctness", "speed",   "ratio",    "late_penalty", "override",
                                    "reason",  "file",        "finding", "attention"};
    for (const MarkRule& mark : book.policy().marks) header.push_back(inert_cell(mark.name));
    std::string text = csv_line(header);
    const auto points = [](std::optional<double> value) { return value ? points_text(*value) : std::string(); };
    for (const Grade& grade : grades) {
        const Student& student = *grade.student;
        const Result* result = grade.record && grade.record->result.score ? &grade.record->result : nullptr;
        const bool measured = result != nullptr && !result->speed_obstacle;
        const Finding* cause = first_cause(grade);
        std::vector<std::string> cells{
            student.id,
            student.name,
            std::string(grade.verdict()),
            points(grade.score),
            points(grade.max_score),
            grade.score && grade.lacking.empty() ? "yes" : "no",
            std::string(grade.verdict() == "not_graded" ? "not graded" : name_of(student.handed)),
            result != nullptr ? points(result->correctness.score) : "",
            measured ? points(result->speed.score) : "",
            measured && result->ratio ? fmt::format("{:.4f}", *result->ratio) : "",
            grade.minutes_late > 0 ? points(grade.late_penalty) : "",
            points(grade.adjustment.override_score),
            grade.adjustment.reason,
            student.file,
            cause != nullptr ? std::string(name_of(cause->kind)) : "",
            join(grade.attention, "; ")};
        for (const MarkRule& mark : book.policy().marks)
            cells.push_back(grade.adjustment.marks.contains(mark.name) ? points(grade.adjustment.marks.at(mark.name))
                                                                       : "");
        for (std::string& cell : cells) cell = inert_cell(cell);
        text += csv_line(cells);
    }
    return text;
}

/// Each id's grade in words, from a grades.csv of ours.
std::map<std::string, std::string> standings_in(std::string_view csv) {
    std::map<std::string, std::string> standings;
    try {
        const CsvTable table =
            CsvTable::parse(csv, {}, [](const CsvRow& row) { return row.find({"verdict"}).has_value(); }, {});
        for (const CsvRow& row : table.rows) {
            const auto cell = [&](const char* key) { return row.cell(table.header.find({key})); };
            standings[cell("id")] = cell("score").empty() ? replace_all(cell("verdict"), "_", " ")
                                                          : cell("score") + " of " + cell("maxscore");
        }
    } catch (const InputError&) {
        return {};  // Someone has saved something else over it, and it is about to be replaced.
    }
    return standings;
}

std::string moves_between(std::string_view before, std::string_view after, bool colour) {
    std::map<std::string, std::string> now = standings_in(after);
    Page page(colour);
    for (const auto& [id, was] : standings_in(before)) {
        const std::string& is = now.try_emplace(id, "no longer in the download").first->second;
        if (is == was) continue;
        if (page.text().empty()) page.line("Moved", Ink::bold);
        page.tab(2).put(id).tab(22).line(was + " -> " + is);
    }
    return page.gap().text();
}

/// Atomic, but not synced: hundreds of syncs take seconds, and the next run mends a page that a power cut has lost.
void write_if_changed(const fs::path& file, const std::string& text) {
    if (fs::is_regular_file(file) && read_file(file) == text) return;
    const fs::path draft = file.parent_path() / fmt::format(".{}.part", random_digest().hex());
    try {
        write_file(draft, text);
        fs::rename(draft, file);
    } catch (const std::exception&) {
        unlink(draft.c_str());
        throw;
    }
}

void write_feedback(const Gradebook& book) {
    const fs::path folder = book.folder().root() / "feedback";
    std::set<fs::path> current;
    for (const Student& student : book.list().students) {
        throw_if_interrupted();
        const Grade grade = book.grade(student);
        const std::string name = file_name_for(student.id);
        write_if_changed(*current.insert(folder / (name + ".html")).first, feedback_html(book, grade));
        write_if_changed(*current.insert(folder / (name + ".txt")).first, feedback_text(book, grade));
    }
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        const fs::path extension = entry.path().extension();
        if ((extension == ".html" || extension == ".txt") && !current.contains(entry.path())) fs::remove(entry.path());
    }
}

}  // namespace

std::string publish(const Gradebook& book, const std::vector<Grade>& grades, bool colour) {
    const fs::path table = book.folder().root() / "grades.csv";
    const std::string before = fs::exists(table) ? read_file(table) : "";
    const std::string after = grades_csv(book, grades);
    write_feedback(book);
    write_if_changed(book.folder().root() / "index.html", class_page(book, grades));
    write_if_changed(table, after);
    return moves_between(before, after, colour) + class_summary(book, grades, colour);
}

}  // namespace kgrade
