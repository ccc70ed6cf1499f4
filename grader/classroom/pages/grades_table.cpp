#include "classroom/pages/grades_table.hpp"

#include <map>

#include "classroom/words/words.hpp"
#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// In the order of the columns. The marks follow them.
struct GradeRow {
    std::string id;
    std::string name;
    std::string verdict;
    std::string score;
    std::string max_score;
    std::string complete;
    std::string outcome;
    std::string correctness;
    std::string speed;
    std::string ratio;
    std::string late_penalty;
    std::string override_score;
    std::string reason;
    std::string file;
    std::string finding;
    std::string attention;

    [[nodiscard]] std::vector<std::string> cells() const {
        return {id,    name,  verdict,      score,          max_score, complete, outcome, correctness,
                speed, ratio, late_penalty, override_score, reason,    file,     finding, attention};
    }
};

GradeRow row_of(const Grade& grade) {
    const Student& student = *grade.student;
    GradeRow row{.id = student.id,
                 .name = student.name,
                 .verdict = std::string(name_of(grade.status())),
                 .max_score = points_text(grade.max_score),
                 .complete = "no",
                 .outcome = words_for(student.state),
                 .reason = grade.adjustment.reason,
                 .file = student.file};
    if (grade.score) row.score = points_text(*grade.score);
    if (grade.score && !grade.lacks.any()) row.complete = "yes";
    if (grade.status() == GradeStatus::not_graded) row.outcome = words_for(grade.status());
    if (const Result* result = grade.scored_result()) {
        row.correctness = points_text(result->correctness.score);
        if (!result->speed_obstacle) row.speed = points_text(result->speed.score);
    }
    if (const std::optional<double> ratio = grade.counted_ratio()) row.ratio = ratio_text(*ratio);
    if (grade.minutes_late > 0) row.late_penalty = points_text(grade.late_penalty);
    if (grade.adjustment.override_score) row.override_score = points_text(*grade.adjustment.override_score);
    if (const Finding* error = grade.first_error()) row.finding = name_of(error->kind);
    std::vector<std::string> concerns;
    concerns.reserve(grade.concerns.size());
    for (const Concern& concern : grade.concerns) concerns.push_back(words_for(concern));
    row.attention = join(concerns, "; ");
    return row;
}

std::string inert_line(std::vector<std::string> cells) {
    for (std::string& cell : cells) cell = inert_cell(cell);
    return csv_line(cells);
}

/// Each id's score, or its verdict where it has none.
std::map<std::string, std::string> standings_in(std::string_view csv) {
    std::map<std::string, std::string> standings;
    try {
        const auto is_header = [](const CsvRow& row) { return row.find({"verdict"}).has_value(); };
        const CsvTable table = CsvTable::parse(TextFile(std::string(csv), "grades.csv"), is_header, "a verdict");
        for (const CsvRow& row : table.rows) {
            const auto cell = [&](const char* key) { return row.cell(table.header.find({key})); };
            if (!cell("score").empty()) {
                standings[cell("id")] = cell("score") + " of " + cell("maxscore");
            } else if (const auto status = from_name<GradeStatus>(cell("verdict"))) {
                standings[cell("id")] = words_for(*status);
            }
        }
    } catch (const InputError&) {
        return {};  // Someone has saved something else over it, and it is about to be replaced.
    }
    return standings;
}

}  // namespace

std::string grades_csv(const Gradebook& book, const std::vector<Grade>& grades) {
    const std::vector<MarkRule>& marks = book.policy().marks;
    std::vector<std::string> header{"id",      "name",        "verdict", "score",    "max_score",    "complete",
                                    "outcome", "correctness", "speed",   "ratio",    "late_penalty", "override",
                                    "reason",  "file",        "finding", "attention"};
    for (const MarkRule& mark : marks) header.push_back(mark.name);
    std::string text = inert_line(header);
    for (const Grade& grade : grades) {
        std::vector<std::string> cells = row_of(grade).cells();
        for (const MarkRule& mark : marks) {
            const auto given = grade.adjustment.marks.find(mark.name);
            cells.push_back(given == grade.adjustment.marks.end() ? "" : points_text(given->second));
        }
        text += inert_line(cells);
    }
    return text;
}

std::string moved_grades(std::string_view before, std::string_view after, bool colour) {
    constexpr std::size_t move_column = 22;
    const std::map<std::string, std::string> now = standings_in(after);
    Page page(colour);
    for (const auto& [id, was] : standings_in(before)) {
        const std::string is = now.contains(id) ? now.at(id) : "no longer in the download";
        if (is == was) continue;
        if (page.text().empty()) page.line("Moved", Ink::bold);
        page.tab(2).put(id).tab(move_column).line(was + " -> " + is);
    }
    return page.gap().text();
}

}  // namespace kgrade
